//! From samples to one figure and its spread.

/// How samples become one figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Average {
    /// The middle sample, or the mean of the middle two.
    #[default]
    Median,
    /// The arithmetic mean.
    Mean,
    /// The mean without the fastest and the slowest quarter, as in MIGraphX.
    Trimmed,
    /// The fastest sample.
    Min,
}

/// The times of one job, in seconds for each call.
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    sorted: Vec<f64>,
    bundle: usize,
}

impl Samples {
    /// From samples that each are the mean of `bundle` calls.
    pub fn new(mut seconds: Vec<f64>, bundle: usize) -> Self {
        seconds.sort_by(f64::total_cmp);
        Self {
            sorted: seconds,
            bundle,
        }
    }

    /// The samples, fastest first.
    pub fn sorted(&self) -> &[f64] {
        &self.sorted
    }

    /// The calls in each sample.
    pub fn bundle(&self) -> usize {
        self.bundle
    }

    /// Seconds for one call; 0 without samples.
    pub fn average(&self, average: Average) -> f64 {
        let mean = |samples: &[f64]| samples.iter().sum::<f64>() / samples.len().max(1) as f64;
        let count = self.sorted.len();
        match average {
            Average::Median => self.quantile(0.5),
            Average::Mean => mean(&self.sorted),
            Average::Trimmed => mean(&self.sorted[count / 4..count - count / 4]),
            Average::Min => self.quantile(0.0),
        }
    }

    /// The interquartile range as a share of the median.
    pub fn spread(&self) -> f64 {
        let median = self.quantile(0.5);
        if median > 0.0 {
            (self.quantile(0.75) - self.quantile(0.25)) / median
        } else {
            0.0
        }
    }

    fn quantile(&self, share: f64) -> f64 {
        let Some(last) = self.sorted.len().checked_sub(1) else {
            return 0.0;
        };
        let position = share * last as f64;
        let (below, above) = (
            self.sorted[position as usize],
            self.sorted[position.ceil() as usize],
        );
        below + (above - below) * position.fract()
    }
}

/// The average of ratios; `None` without any.
pub fn geometric_mean(ratios: &[f64]) -> Option<f64> {
    let logarithms: f64 = ratios.iter().map(|ratio| ratio.ln()).sum();
    (!ratios.is_empty()).then(|| (logarithms / ratios.len() as f64).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_outlier_moves_the_mean_and_not_the_median() {
        let calm = Samples::new(vec![3.0, 1.0, 5.0, 2.0, 4.0], 1);
        let disturbed = Samples::new(vec![3.0, 1.0, 500.0, 2.0, 4.0], 1);
        let both = |average| [calm.average(average), disturbed.average(average)];
        assert_eq!(both(Average::Mean), [3.0, 102.0]);
        assert_eq!(both(Average::default()), [3.0, 3.0]);
        assert_eq!(both(Average::Trimmed), [3.0, 3.0]);
        assert_eq!(both(Average::Min), [1.0, 1.0]);
        assert_eq!(disturbed.spread(), 2.0 / 3.0);
    }

    #[test]
    fn an_even_count_averages_the_middle_two_and_none_gives_zero() {
        assert_eq!(
            Samples::new(vec![8.0, 1.0, 2.0, 4.0], 1).average(Average::Median),
            3.0
        );
        assert_eq!(Samples::new(vec![], 1).average(Average::Trimmed), 0.0);
    }

    #[test]
    fn a_gain_and_the_same_loss_cancel() {
        assert_eq!(geometric_mean(&[2.0, 0.5]), Some(1.0));
        assert_eq!(geometric_mean(&[]), None);
    }
}
