//! The straight line that best fits a series of points, by least squares.

/// Its sums are taken around the running means (Welford's method), so a long series loses no precision.
#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    points: f64,
    mean_x: f64,
    mean_y: f64,
    sum_xx: f64,
    sum_xy: f64,
    sum_yy: f64,
}

impl Line {
    pub(super) fn add(&mut self, x: f64, y: f64) {
        let (from_mean_x, from_mean_y) = (x - self.mean_x, y - self.mean_y);
        self.points += 1.0;
        self.mean_x += from_mean_x / self.points;
        self.mean_y += from_mean_y / self.points;
        self.sum_xx += from_mean_x * (x - self.mean_x);
        self.sum_xy += from_mean_x * (y - self.mean_y);
        self.sum_yy += from_mean_y * (y - self.mean_y);
    }

    /// `None` unless the line explains at least this share of the variance of `y`, which is called R².
    pub(super) fn slope(&self, least_explained: f64) -> Option<f64> {
        let slope = self.sum_xy / self.sum_xx;
        (slope * self.sum_xy / self.sum_yy >= least_explained).then_some(slope)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn through(heights: &[f64]) -> Line {
        let mut line = Line::default();
        (0..).zip(heights).for_each(|(x, y)| line.add(f64::from(x), *y));
        line
    }

    #[test]
    fn a_ramp_has_a_slope_and_a_step_fits_less_well() {
        assert_eq!(through(&[1.0, 3.0, 5.0, 7.0]).slope(0.99), Some(2.0));
        let step = through(&[0.0, 0.0, 5.0, 5.0]);
        assert_eq!((step.slope(0.79), step.slope(0.81)), (Some(2.0), None));
    }

    #[test]
    fn a_level_series_or_a_single_point_has_none() {
        assert_eq!((through(&[4.0; 3]).slope(0.5), through(&[4.0]).slope(0.5)), (None, None));
    }
}
