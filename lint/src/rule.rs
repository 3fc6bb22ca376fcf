//! What each rule says of itself.

use std::str::FromStr;

use gemmsmith_library::verify::Kind;

use crate::Rule;
use crate::rules::misspelt_key;

/// A rule's name, summary and habits.
pub(crate) struct About {
    name: &'static str,
    summary: &'static str,
    runs: Runs,
    /// The faults of built libraries that it reports, each with its headline.
    pub library_faults: &'static [(Kind, &'static str)],
}

#[derive(PartialEq, Eq)]
enum Runs {
    Always,
    ByDefault,
    OnRequest,
}

impl About {
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            runs: Runs::ByDefault,
            library_faults: &[],
        }
    }

    pub const fn always(self) -> Self {
        Self {
            runs: Runs::Always,
            ..self
        }
    }

    pub const fn on_request(self) -> Self {
        Self {
            runs: Runs::OnRequest,
            ..self
        }
    }

    pub const fn of_libraries(self, library_faults: &'static [(Kind, &'static str)]) -> Self {
        Self {
            library_faults,
            ..self
        }
    }
}

/// Makes [`Rule`] of the rules' modules. It does not declare them, or rustfmt would not find them.
macro_rules! list {
    ($($variant:ident in $module:ident,)*) => {
        /// A kind of fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum Rule {
            $($variant,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn about(self) -> &'static $crate::rule::About {
                match self { $(Self::$variant => &$module::ABOUT,)* }
            }

            pub(crate) fn source(self) -> &'static str {
                match self { $(Self::$variant => include_str!(concat!(stringify!($module), ".rs")),)* }
            }
        }
    };
}
pub(crate) use list;

impl Rule {
    /// The name in flags and output.
    pub fn name(self) -> &'static str {
        self.about().name
    }

    /// What it finds, in a line.
    pub fn summary(self) -> &'static str {
        self.about().summary
    }

    /// Whether the rule is reported whatever the choice of rules, since no other can look at the file.
    pub fn always_runs(self) -> bool {
        self.about().runs == Runs::Always
    }

    /// Whether the rule runs unless it is left out. The others run when they are asked for.
    pub fn is_default(self) -> bool {
        self.about().runs != Runs::OnRequest
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL
            .iter()
            .copied()
            .find(|rule| rule.name() == name)
            .ok_or_else(|| {
                let names = || Self::ALL.iter().map(|rule| rule.name());
                match misspelt_key::nearest(name, names()) {
                    Some(meant) => format!("there is no such rule; did you mean `{meant}`?"),
                    None => format!(
                        "there is no such rule; the rules are {}",
                        names().collect::<Vec<_>>().join(", ")
                    ),
                }
            })
    }
}
