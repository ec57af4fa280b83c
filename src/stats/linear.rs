//! Small dense linear algebra in 64 bits.

use ndarray::Array2;

/// The Cholesky factor of a symmetric positive definite matrix.
pub struct Cholesky {
    lower: Array2<f64>,
}

impl Cholesky {
    /// Reads the lower triangle. Fails with the first column that depends on those before it.
    pub fn new(matrix: &Array2<f64>) -> Result<Self, usize> {
        let mut lower = Array2::<f64>::zeros(matrix.dim());
        for row in 0..matrix.nrows() {
            for column in 0..=row {
                let rest =
                    matrix[[row, column]] - (0..column).map(|k| lower[[row, k]] * lower[[column, k]]).sum::<f64>();
                lower[[row, column]] = if column < row {
                    rest / lower[[column, column]]
                } else if rest > 1e-11 * matrix[[row, row]].abs() {
                    rest.sqrt()
                } else {
                    return Err(row);
                };
            }
        }
        Ok(Self { lower })
    }

    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let (lower, mut x) = (&self.lower, right.to_vec());
        for row in 0..x.len() {
            x[row] = (x[row] - (0..row).map(|k| lower[[row, k]] * x[k]).sum::<f64>()) / lower[[row, row]];
        }
        for row in (0..x.len()).rev() {
            x[row] = (x[row] - (row + 1..x.len()).map(|k| lower[[k, row]] * x[k]).sum::<f64>()) / lower[[row, row]];
        }
        x
    }

    pub fn inverse(&self) -> Array2<f64> {
        let size = self.lower.nrows();
        let unit = |index: usize| (0..size).map(|k| f64::from(k == index)).collect::<Vec<_>>();
        let rows = (0..size).flat_map(|index| self.solve(&unit(index))).collect();
        Array2::from_shape_vec((size, size), rows).expect("the shape was just filled")
    }
}
