//! The total of a population, with a confidence interval, from a simple random sample of it.

/// A line through fewer points than this says more of their noise than of the population.
const MIN_POINTS_FOR_A_SLOPE: usize = 20;

/// A value with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// The regression estimate of the sum of y, which is not negative, from points (x, y). Over the
/// whole population, x has a mean of 0.
pub fn total(points: &[(f64, f64)], population: u64) -> Interval {
    let (size, population) = (points.len() as f64, population as f64);
    let sum = |of: &dyn Fn(f64, f64) -> f64| points.iter().fold(0.0, |sum, &(x, y)| sum + of(x, y));
    if size >= population {
        let value = sum(&|_, y| y);
        return Interval { value, low: value, high: value };
    }
    let (mean_x, mean_y) = (sum(&|x, _| x) / size, sum(&|_, y| y) / size);
    let spread = sum(&|x, _| (x - mean_x).powi(2));
    let has_slope = points.len() >= MIN_POINTS_FOR_A_SLOPE && spread > 1e-9 * sum(&|x, _| x * x);
    let slope = if has_slope { sum(&|x, y| (x - mean_x) * (y - mean_y)) / spread } else { 0.0 };
    let freedom = points.len() - 1 - usize::from(has_slope);
    let variance = sum(&|x, y| (y - mean_y - slope * (x - mean_x)).powi(2)) / freedom as f64;

    let value = population * (mean_y - slope * mean_x);
    let margin = student_quantile(freedom)
        * population
        * (variance / size * (1.0 - size / population)).sqrt();
    Interval {
        value: value.max(0.0),
        low: (value - margin).max(0.0),
        high: (value + margin).max(0.0),
    }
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
