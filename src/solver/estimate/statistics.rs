//! Estimates with confidence intervals: a total from a simple random sample, and the mean of some runs.

/// A line through fewer points than this says more of their noise than of the population.
const MIN_POINTS_FOR_A_SLOPE: usize = 20;

/// Skewed values are worth fewer than their number. With fewer than this, an interval cannot be trusted.
pub const MIN_RUNS: usize = 30;

/// A value with its 95% confidence interval. One that cannot be trusted is given as 0 to infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    fn around(value: f64, margin: f64, is_trusted: bool) -> Self {
        let margin = if is_trusted { margin } else { f64::INFINITY };
        Self {
            value: value.max(0.0),
            low: (value - margin).max(0.0),
            high: (value + margin).max(0.0),
        }
    }

    pub fn is_bounded(&self) -> bool {
        self.high.is_finite()
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: factor * self.value, low: factor * self.low, high: factor * self.high }
    }
}

/// The mean of independent runs that are not negative.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    pub value: f64,
    /// The standard error.
    pub error: f64,
    pub is_exact: bool,
    pub is_trusted: bool,
    runs: usize,
}

impl Mean {
    pub fn of(runs: &[f64], is_exact: bool) -> Self {
        let size = runs.len() as f64;
        let value = runs.iter().fold(0.0, |sum, run| sum + run) / size;
        // The squares of the counts themselves could outgrow a double.
        let relative = runs.iter().map(|run| if value > 0.0 { run / value - 1.0 } else { 0.0 });
        let variance = relative.map(|it| it * it).sum::<f64>() / (size - 1.0).max(1.0);
        // Runs that differ by much more than their mean may have missed a rare and far greater one.
        let is_trusted = is_exact
            || value > 0.0 && variance <= 2.0 && size / (1.0 + variance) >= MIN_RUNS as f64;
        Self {
            value,
            error: value * (variance / size).sqrt(),
            is_exact,
            is_trusted,
            runs: runs.len(),
        }
    }

    pub fn interval(self) -> Interval {
        Interval::around(self.value, student_quantile(self.runs - 1) * self.error, self.is_trusted)
    }
}

/// The regression estimate of the sum of y, which is not negative, from points (x, y). Over the
/// whole population, x has a mean of 0.
pub fn total(points: &[(f64, f64)], population: u64) -> Interval {
    let size = points.len() as f64;
    let population = population as f64;
    let sum = |of: &dyn Fn(f64, f64) -> f64| points.iter().fold(0.0, |sum, &(x, y)| sum + of(x, y));
    if size >= population {
        return Interval::exact(sum(&|_, y| y));
    }
    let mean_x = sum(&|x, _| x) / size;
    let mean_y = sum(&|_, y| y) / size;
    let spread = sum(&|x, _| (x - mean_x).powi(2));
    let has_slope = points.len() >= MIN_POINTS_FOR_A_SLOPE && spread > 1e-9 * sum(&|x, _| x * x);
    let slope = if has_slope { sum(&|x, y| (x - mean_x) * (y - mean_y)) / spread } else { 0.0 };
    let freedom = points.len() - 1 - usize::from(has_slope);
    let variance = sum(&|x, y| (y - mean_y - slope * (x - mean_x)).powi(2)) / freedom as f64;

    let value = population * (mean_y - slope * mean_x);
    let margin = student_quantile(freedom)
        * population
        * (variance / size * (1.0 - size / population)).sqrt();
    let worth = sum(&|_, y| y).powi(2) / sum(&|_, y| y * y);
    Interval::around(value, margin, worth >= MIN_RUNS as f64)
}

/// The 97.5% point of Student's t distribution, by Fisher's expansion where that is good to 1%.
fn student_quantile(freedom: usize) -> f64 {
    let inverse = 1.0 / freedom as f64;
    match freedom {
        ..=1 => 12.706,
        2 => 4.303,
        _ => 1.96 + inverse * (2.372 + inverse * (2.823 + inverse * 2.556)),
    }
}
