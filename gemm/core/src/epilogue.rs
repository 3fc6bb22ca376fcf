//! What happens to a product on its way into the output.

use crate::Element;

/// A function applied to each element of the output, last of all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Activation {
    /// `x`.
    #[default]
    None,
    /// `max(x, 0)`.
    Relu,
    /// The tanh form of GELU, as in hipBLASLt and cuBLASLt.
    Gelu,
    /// `x / (1 + exp(-x))`, also called swish.
    Silu,
}

impl Activation {
    /// Every activation.
    pub const ALL: &[Self] = &[Self::None, Self::Relu, Self::Gelu, Self::Silu];

    /// The function's definition, against which kernels are verified.
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::None => x,
            Self::Relu if x < 0.0 => 0.0,
            Self::Relu => x,
            Self::Gelu => {
                let inner = std::f64::consts::FRAC_2_PI.sqrt() * (x + 0.044715 * x * x * x);
                0.5 * x * (1.0 + inner.tanh())
            }
            Self::Silu => x / (1.0 + (-x).exp()),
        }
    }

    /// Its name in flags and in benchmarks' names.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Relu => "relu",
            Self::Gelu => "gelu",
            Self::Silu => "silu",
        }
    }
}

/// A vector added to the output, the same for every matrix of a batch.
#[derive(Clone, Copy, Debug)]
pub enum Bias<'a, S> {
    /// One value for each row, as in hipBLASLt.
    PerRow(&'a [S]),
    /// One value for each column, as in a linear layer whose rows are tokens.
    PerColumn(&'a [S]),
}

/// `C = activation(alpha * A * B + beta * C + bias)`, with scalars of the accumulator's type `S`.
///
/// The default is the plain product. With beta 0, C is never read, so it may hold NaN.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Epilogue<'a, S> {
    /// The factor of the product.
    pub alpha: S,
    /// The factor of C's old contents.
    pub beta: S,
    /// Added after both.
    pub bias: Option<Bias<'a, S>>,
    /// Applied last.
    pub activation: Activation,
}

impl<'a, S: Element> Epilogue<'a, S> {
    /// `C = alpha * A * B + beta * C`.
    pub fn scaled(alpha: S, beta: S) -> Self {
        Self {
            alpha,
            beta,
            bias: None,
            activation: Activation::None,
        }
    }

    /// Adds a bias.
    #[must_use]
    pub fn with_bias(self, bias: Bias<'a, S>) -> Self {
        Self {
            bias: Some(bias),
            ..self
        }
    }

    /// Sets the activation.
    #[must_use]
    pub fn with_activation(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }
}

impl<S: Element> Default for Epilogue<'_, S> {
    fn default() -> Self {
        Self::scaled(S::from_f64(1.0), S::from_f64(0.0))
    }
}
