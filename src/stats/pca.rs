//! Principal components, by Lanczos iteration with full reorthogonalisation.

use ndarray::{Array2, ArrayView2};

use crate::numeric::{
    product::dot_rows,
    random::Random,
    vector::{Moments, add_scaled, dot, row, row_mut},
};

/// Iteration stops when every wanted pair's residual is below this share of the largest eigenvalue.
const TOLERANCE: f64 = 1e-6;

/// Components by falling variance. Each is signed so that its largest loading is positive.
pub struct Components {
    /// Components by samples.
    pub scores: Array2<f32>,
    /// Components by variables; each row has length 1.
    pub loadings: Array2<f32>,
    /// Each component's share of the total variance.
    pub shares: Vec<f64>,
}

/// The first `count` components of variables (rows) by samples, or fewer if the data have fewer dimensions.
/// Rows are centred but not scaled; a missing value takes its row's mean.
pub fn principal_components(values: ArrayView2<f32>, count: usize) -> Components {
    let mut centred = values.as_standard_layout().into_owned();
    let mut total = 0.0;
    for index in 0..centred.nrows() {
        let values = row_mut(&mut centred, index);
        Moments { sd: 1.0, ..Moments::of(values) }.standardise(values);
        total += f64::from(dot(values, values));
    }
    let (squares, mut scores) = leading_eigenpairs(&centred, if total > 0.0 { count } else { 0 });
    let mut loadings = dot_rows(scores.view(), centred.view());
    for (index, square) in squares.iter().enumerate() {
        let loadings = row_mut(&mut loadings, index);
        let largest = loadings.iter().fold(0f32, |best, &value| if value.abs() > best.abs() { value } else { best });
        let length = (square.sqrt() as f32).copysign(largest);
        loadings.iter_mut().for_each(|value| *value /= length);
        row_mut(&mut scores, index).iter_mut().for_each(|value| *value *= length);
    }
    Components { scores, loadings, shares: squares.iter().map(|square| square / total).collect() }
}

/// The largest eigenvalues of `X'X`, and their eigenvectors as rows.
fn leading_eigenpairs(matrix: &Array2<f32>, count: usize) -> (Vec<f64>, Array2<f32>) {
    let width = matrix.ncols();
    let count = count.min(width).min(matrix.nrows());
    if count == 0 {
        return (Vec::new(), Array2::zeros((0, width)));
    }
    let mut random = Random::new(0, "principal components", 0);
    let (mut basis, mut diagonal, mut beside) = (Vec::new(), Vec::<f64>::new(), Vec::new());
    let mut next_check = count + 8;
    let mut next = random_direction(&basis, width, &mut random);
    loop {
        basis.extend_from_slice(&next);
        let mut image = apply_cross_products(matrix, &next);
        diagonal.push(dot(&image, &next).into());
        let length = f64::from(orthonormalise(&mut image, &basis));
        let is_spent = length <= TOLERANCE * diagonal.iter().copied().fold(0.0, f64::max);
        beside.push(if is_spent { 0.0 } else { length });
        let steps = diagonal.len();
        if steps == width {
            break;
        } else if steps == next_check {
            let pairs = tridiagonal_eigenpairs(&diagonal, &beside, steps - 1);
            if pairs[..count].iter().all(|pair| (pair.vector[0] * length).abs() <= TOLERANCE * pairs[0].value) {
                break;
            }
            next_check += 2 + steps / 8;
        }
        next = if is_spent { random_direction(&basis, width, &mut random) } else { image };
    }
    let mut pairs = tridiagonal_eigenpairs(&diagonal, &beside, 0);
    let least = TOLERANCE * pairs[0].value;
    pairs.truncate(count);
    pairs.retain(|pair| pair.value > least);
    let mixes = Array2::from_shape_fn((pairs.len(), diagonal.len()), |(pair, step)| pairs[pair].vector[step] as f32);
    let basis = Array2::from_shape_vec((diagonal.len(), width), basis).expect("one row was added at each step");
    (pairs.iter().map(|pair| pair.value).collect(), dot_rows(mixes.view(), basis.t()))
}

/// `X'X vector`, in one pass over the matrix.
#[inline(never)]
fn apply_cross_products(matrix: &Array2<f32>, vector: &[f32]) -> Vec<f32> {
    let mut image = vec![0.0; vector.len()];
    for values in (0..matrix.nrows()).map(|index| row(matrix, index)) {
        add_scaled(&mut image, dot(values, vector), values);
    }
    image
}

fn random_direction(basis: &[f32], width: usize, random: &mut Random) -> Vec<f32> {
    let mut direction: Vec<f32> = (0..width).map(|_| random.normal() as f32).collect();
    orthonormalise(&mut direction, basis);
    direction
}

/// Returns the length of what was left outside the basis. Two passes make up for rounding.
fn orthonormalise(vector: &mut [f32], basis: &[f32]) -> f32 {
    for known in basis.chunks(vector.len()).chain(basis.chunks(vector.len())) {
        let overlap = dot(vector, known);
        add_scaled(vector, -overlap, known);
    }
    let length = dot(vector, vector).sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    length
}

struct Eigenpair {
    value: f64,
    vector: Vec<f64>,
}

/// The QL algorithm with implicit shifts. Pairs come largest first; eigenvectors are given from entry `first` on.
fn tridiagonal_eigenpairs(diagonal: &[f64], beside: &[f64], first: usize) -> Vec<Eigenpair> {
    let (size, mut diagonal, mut beside) = (diagonal.len(), diagonal.to_vec(), beside.to_vec());
    let mut vectors: Vec<Vec<f64>> =
        (0..size).map(|index| (first..size).map(|at| f64::from(at == index)).collect()).collect();
    let negligible = f64::EPSILON * diagonal.iter().copied().fold(0.0, f64::max);
    for low in 0..size {
        for _ in 0..100 {
            let high = (low..size - 1).find(|&at| beside[at].abs() <= negligible).unwrap_or(size - 1);
            if high == low {
                break;
            }
            let ratio = (diagonal[low + 1] - diagonal[low]) / (2.0 * beside[low]);
            let mut pivot =
                diagonal[high] - diagonal[low] + beside[low] / (ratio + libm::hypot(ratio, 1.0).copysign(ratio));
            let (mut sine, mut cosine, mut moved) = (1.0, 1.0, 0.0);
            for at in (low..high).rev() {
                let (bulge, kept) = (sine * beside[at], cosine * beside[at]);
                let radius = libm::hypot(bulge, pivot);
                beside[at + 1] = radius;
                (sine, cosine) = if radius > 0.0 { (bulge / radius, pivot / radius) } else { (0.0, 1.0) };
                let lower = diagonal[at + 1] - moved;
                let turned = (diagonal[at] - lower) * sine + 2.0 * cosine * kept;
                moved = sine * turned;
                diagonal[at + 1] = lower + moved;
                pivot = cosine * turned - kept;
                let [a, b] = vectors.get_disjoint_mut([at, at + 1]).expect("the two rows differ");
                for (a, b) in a.iter_mut().zip(b) {
                    (*a, *b) = (cosine * *a - sine * *b, sine * *a + cosine * *b);
                }
            }
            diagonal[low] -= moved;
            (beside[low], beside[high]) = (pivot, 0.0);
        }
    }
    let mut pairs: Vec<_> =
        diagonal.into_iter().zip(vectors).map(|(value, vector)| Eigenpair { value, vector }).collect();
    pairs.sort_by(|a, b| b.value.total_cmp(&a.value));
    pairs
}
