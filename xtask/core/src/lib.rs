//! What all commands share.

pub mod checkout;
pub mod files;

/// How a command that could run ended. One that could not returns an error, which exits with 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Exits with 0.
    Passed,
    /// Errors were found, or a check failed. Exits with 1.
    Failed,
}

impl Outcome {
    /// The outcome of a check.
    pub fn passed_if(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}
