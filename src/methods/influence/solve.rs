//! All paths of eight patients at a time.
//!
//! Each patient's paths are solved within a screen of likely columns. Checking every solution against every other
//! column would cost a pass over the matrix each, so one pass bounds them all: entries are positive, hence a column's
//! product with any fitted vector is at most its product with their envelope. Only columns that the bound cannot
//! clear are checked exactly. Violators join the screen, and the path is taken up where it went wrong.

use super::{
    design::{LANES, Matrix},
    path::{Criterion, Path, Point, Response, TOLERANCE},
    screen::Screen,
};
use crate::numeric::{elastic_net::ElasticNet, vector::Moments};

/// A screen starts with this many columns, and grows by at most as many in a round.
const INTAKE: usize = 1200;
/// When a screen must grow, columns this close to entering come along.
const NEAR_MISS: f32 = 0.85;

struct Patient {
    response: Response,
    products: Vec<f32>,
    /// In rising order.
    screened: Vec<u32>,
    paths: Vec<Path>,
}

/// For each vector of changes, a path for each mixing value. A patient's paths do not depend on the other patients.
pub fn paths(matrix: &Matrix, changes: &[Vec<f32>], mixings: &[f64], criterion: Criterion) -> Vec<Vec<Path>> {
    let mut solver = ElasticNet::default();
    let solve_batch = |changes: &[Vec<f32>]| {
        let products = all_products(matrix, changes);
        let start = |(changes, products): (&Vec<f32>, _)| Patient::new(matrix, changes, products, mixings, criterion);
        let mut patients: Vec<Patient> = changes.iter().zip(products).map(start).collect();
        let mut open: Vec<&mut Patient> = patients.iter_mut().collect();
        while !open.is_empty() {
            let envelopes: Vec<Vec<f32>> =
                open.iter_mut().map(|patient| patient.advance(matrix, &mut solver)).collect();
            let mut bounds = all_products(matrix, &envelopes).into_iter();
            open.retain_mut(|patient| !patient.verify(matrix, &bounds.next().expect("one for each patient")));
        }
        patients.into_iter().map(|patient| patient.paths)
    };
    changes.chunks(LANES).flat_map(solve_batch).collect()
}

/// Every column's product with each of up to eight vectors.
fn all_products(matrix: &Matrix, vectors: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let side_by_side = |row: usize| std::array::from_fn(|lane| vectors.get(lane).map_or(0.0, |vector| vector[row]));
    let rows: Vec<[f32; LANES]> = (0..matrix.node_count).map(side_by_side).collect();
    let products = matrix.products(0..matrix.column_count(), &rows);
    (0..vectors.len()).map(|lane| products.iter().map(|lanes| lanes[lane]).collect()).collect()
}

impl Patient {
    fn new(matrix: &Matrix, changes: &[f32], products: Vec<f32>, mixings: &[f64], criterion: Criterion) -> Self {
        let response = Response {
            squares: changes.iter().map(|&change| f64::from(change) * f64::from(change)).sum(),
            variance: [Moments::of(changes).sample_sd(); 2].iter().product(),
            largest_product: products.iter().fold(0.0, |largest, product| product.abs().max(largest)),
        };
        let paths = mixings.iter().map(|&mixing| Path::new(mixing, criterion, &response, matrix)).collect();
        let mut patient = Self { response, products, screened: Vec::new(), paths };
        patient.admit(patient.products.iter().map(|product| product.abs()).zip(0..).collect());
        patient
    }

    /// Adds the most pressing of some (pressure, column) pairs to the screen.
    fn admit(&mut self, mut candidates: Vec<(f32, u32)>) {
        if candidates.len() > INTAKE {
            candidates.select_nth_unstable_by_key(INTAKE, |&(pressure, column)| (!pressure.to_bits(), column));
        }
        self.screened.extend(candidates.iter().take(INTAKE).map(|pair| pair.1));
        self.screened.sort_unstable();
    }

    /// Completes the paths. Returns each gene's largest fitted value among the new points, in units of their penalty.
    fn advance(&mut self, matrix: &Matrix, solver: &mut ElasticNet) -> Vec<f32> {
        let screen = Screen::new(matrix, self.screened.clone(), &self.products);
        let (mut envelope, mut fitted) = (vec![0.0; matrix.node_count], vec![0.0; matrix.node_count]);
        for path in self.paths.iter_mut().filter(|path| !path.is_finished() || !path.unverified().is_empty()) {
            path.extend(solver, &screen, matrix, &self.response);
            path.unverified().iter().for_each(|point| widen(&mut envelope, &mut fitted, matrix, point));
        }
        envelope
    }

    /// Checks the new points against the columns outside the screen, and tells whether all were optimal.
    fn verify(&mut self, matrix: &Matrix, bounds: &[f32]) -> bool {
        let least_l1 = self.paths.iter().flat_map(Path::unverified).fold(f32::MAX, |least, point| point.l1.min(least));
        let is_suspect = |&column: &usize| {
            self.products[column].abs() > least_l1 * (1.0 - bounds[column])
                && self.screened.binary_search(&(column as u32)).is_err()
        };
        let suspects: Vec<usize> = (0..matrix.column_count()).filter(is_suspect).collect();
        let mut pressures = vec![0.0_f32; suspects.len()];
        let points: Vec<&Point> = self.paths.iter().flat_map(Path::unverified).collect();
        let check = |points: &[&Point]| check(matrix, points, &suspects, &self.products, &mut pressures);
        let mut verdicts = &points.chunks(LANES).flat_map(check).collect::<Vec<bool>>()[..];
        for path in &mut self.paths {
            let own = verdicts.split_off(..path.unverified().len()).expect("one for each point");
            path.verified += own.iter().take_while(|&&is_optimal| is_optimal).count();
        }
        let pressing = pressures.into_iter().zip(suspects).filter(|pair| pair.0 > NEAR_MISS);
        self.admit(pressing.map(|(pressure, column)| (pressure, column as u32)).collect());
        self.paths.iter().all(|path| path.unverified().is_empty())
    }
}

/// Visits the terms of a point's fitted values as (row, term), in units of its penalty.
fn for_each_term(matrix: &Matrix, point: &Point, mut visit: impl FnMut(usize, f32)) {
    for &(column, weight) in &point.weights {
        let weight = weight / point.l1;
        matrix.entries(column as usize).for_each(|(row, entry)| visit(row, weight * entry));
    }
}

/// `fitted` is all zero before and after.
#[inline(never)]
fn widen(envelope: &mut [f32], fitted: &mut [f32], matrix: &Matrix, point: &Point) {
    for_each_term(matrix, point, |row, term| fitted[row] += term);
    for (widest, value) in envelope.iter_mut().zip(fitted) {
        let size = std::mem::take(value).abs();
        *widest = if size > *widest { size } else { *widest };
    }
}

/// Whether each of up to eight points is optimal. Raises each suspect's pressure to its gradient over the penalty.
#[inline(never)]
fn check(matrix: &Matrix, points: &[&Point], suspects: &[usize], products: &[f32], pressures: &mut [f32]) -> Vec<bool> {
    let mut fitted = vec![[0.0; LANES]; matrix.node_count];
    for (lane, point) in points.iter().enumerate() {
        for_each_term(matrix, point, |row, term| fitted[row][lane] += term);
    }
    let mut verdicts = vec![true; points.len()];
    let fitted_products = matrix.products(suspects.iter().copied(), &fitted);
    for ((&column, explained), highest) in suspects.iter().zip(fitted_products).zip(pressures) {
        for ((point, explained), is_optimal) in points.iter().zip(explained).zip(&mut verdicts) {
            let pressure = (products[column] / point.l1 - explained).abs();
            *is_optimal &= pressure <= 1.0 + TOLERANCE;
            *highest = highest.max(pressure);
        }
    }
    verdicts
}
