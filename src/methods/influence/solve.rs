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
const INTAKE: usize = 700;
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
        let sd = Moments::of(changes).sample_sd();
        let response = Response {
            squares: changes.iter().map(|&change| f64::from(change) * f64::from(change)).sum(),
            variance: sd * sd,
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
        self.screened.extend(candidates.iter().take(INTAKE).map(|&(_, column)| column));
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
        // (step, path) by falling penalty, since the bound clears more columns at higher penalties.
        let steps = |(at, path): (usize, &Path)| (path.verified..path.points.len()).map(move |step| (step, at));
        let mut pending: Vec<(usize, usize)> = self.paths.iter().enumerate().flat_map(steps).collect();
        pending.sort_unstable();
        let point = |&(step, path): &(usize, usize)| &self.paths[path].points[step];
        let is_suspect = |column: usize, l1: f32| self.products[column].abs() > l1 * (1.0 - bounds[column]);
        let least_l1 = pending.last().map_or(f32::MAX, |last| point(last).l1);
        let mut suspects: Vec<usize> =
            (0..matrix.column_count()).filter(|&column| is_suspect(column, least_l1)).collect();
        suspects.retain(|&column| self.screened.binary_search(&(column as u32)).is_err());
        let (mut pressures, mut verdicts) = (vec![0.0_f32; matrix.column_count()], Vec::new());
        for eight in pending.chunks(LANES) {
            let points: Vec<&Point> = eight.iter().map(point).collect();
            let active: Vec<usize> =
                suspects.iter().copied().filter(|&column| is_suspect(column, points[points.len() - 1].l1)).collect();
            verdicts.extend(check(matrix, &points, &active, &self.products, &mut pressures));
        }
        for ((step, path), is_optimal) in pending.into_iter().zip(verdicts) {
            let verified = &mut self.paths[path].verified;
            *verified += usize::from(is_optimal && *verified == step);
        }
        let pressing = suspects.into_iter().map(|column| (pressures[column], column as u32));
        self.admit(pressing.filter(|&(pull, _)| pull > NEAR_MISS).collect());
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
    let mut verdicts = vec![true; points.len()];
    if suspects.is_empty() {
        return verdicts;
    }
    let mut fitted = vec![[0.0; LANES]; matrix.node_count];
    for (lane, point) in points.iter().enumerate() {
        for_each_term(matrix, point, |row, term| fitted[row][lane] += term);
    }
    let fitted_products = matrix.products(suspects.iter().copied(), &fitted);
    for (&column, explained) in suspects.iter().zip(fitted_products) {
        for ((point, explained), is_optimal) in points.iter().zip(explained).zip(&mut verdicts) {
            let pressure = (products[column] / point.l1 - explained).abs();
            *is_optimal &= pressure <= 1.0 + TOLERANCE;
            pressures[column] = pressures[column].max(pressure);
        }
    }
    verdicts
}
