//! A man's single X is no deletion, and nor is a woman's lack of a Y.

use ndarray::Array1;

use super::{FileValues, scale::usual_value};
use crate::{
    numeric::rank::median,
    study::{GenePositions, HIGH_LEVEL},
};

/// A log2 ratio below this is less than a single X would give.
const BELOW_ONE_COPY: f32 = -1.5;

/// Takes each sex chromosome against its own median in the tumour or, where it has too few genes for that, against that
/// of the men. Returns how many values became unknown because the patient's sex is.
pub fn centre(measured: &mut FileValues, positions: &GenePositions, is_male: &[Option<bool>]) -> usize {
    let FileValues { genes, values, .. } = measured;
    let mut lost = 0;
    for chromosome in ["X", "Y"] {
        let lies_on_it =
            |gene: &usize| positions.genes.get(&genes[*gene]).is_some_and(|position| position.chromosome == chromosome);
        let rows: Vec<usize> = (0..genes.len()).filter(lies_on_it).collect();
        let men = (0..values.ncols()).filter(|&sample| is_male[sample] == Some(true));
        let of_men = men.flat_map(|sample| rows.iter().map(move |&row| [row, sample])).map(|cell| values[cell]);
        let of_men: Vec<f32> = of_men.filter(|value| !value.is_nan()).collect();
        // A single copy gives 0 against the man's own normal tissue, and -1 against two copies.
        let usual_in_men = if of_men.is_empty() { 0.0 } else { (median(&of_men) as f32).clamp(-1.0, 0.0) };

        for (mut sample, &is_male) in values.columns_mut().into_iter().zip(is_male) {
            let usual = usual_value(Array1::from_iter(rows.iter().map(|&row| sample[row])).view());
            for &row in &rows {
                let value = sample[row];
                let lowest_normal = if chromosome == "X" { BELOW_ONE_COPY } else { f32::NEG_INFINITY };
                sample[row] = match (usual, is_male) {
                    _ if value.is_nan() => f32::NAN,
                    (Some(usual), _) => value - usual,
                    (None, Some(true)) => value - usual_in_men,
                    (None, Some(false)) if chromosome == "Y" => f32::NAN,
                    (None, None) if (lowest_normal..-HIGH_LEVEL).contains(&value) => {
                        lost += 1;
                        f32::NAN
                    }
                    (None, _) => value,
                };
            }
        }
    }
    lost
}
