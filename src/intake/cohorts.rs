//! From matrices to cohorts, each with its rows and columns in an order that does not depend on the files'.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, BTreeSet, HashMap},
    rc::Rc,
};

use ndarray::Array2;

use super::{
    Work,
    flags::{CONTROL_SAMPLES, EXCLUDE},
    matrix::MAX_VALUES,
    naming::Naming,
    orientation::Oriented,
    samples::Sample,
};
use crate::{
    Result,
    contract::{Offer, Widget, field::split_list},
    error, fail,
    numeric::{rank::sorted, vector::row_mut},
    study::{
        fold,
        ids::{barcode, is_control_barcode, is_normal_barcode},
        prepare::{Scale, ScaleClues, keep_columns},
    },
};

#[derive(Default)]
pub struct Cohort {
    /// Empty if the study has one cohort.
    pub name: String,
    /// Sorted. A gene has a row for each of its probes until it is prepared.
    pub genes: Vec<String>,
    pub samples: Vec<Sample>,
    pub values: Array2<f32>,
    pub evidence: ScaleClues,
    /// Clinical columns may then stand beside the genes, and pass for them.
    pub had_samples_in_rows: bool,
    /// The column that was read where a file has several for each sample, such as `numreads` or `tpm`; else empty.
    #[allow(dead_code, reason = "it is there for the preparation of estimated counts")]
    pub measure: String,
}

/// A gene, the id that tells its rows apart if it has several, and the rank among rows with the same id.
type RowKey = (String, String, usize);

pub fn all_missing(height: usize, width: usize) -> Result<Array2<f32>> {
    if height as u64 * width as u64 > MAX_VALUES {
        fail!("{height} genes by {width} samples is past the limit of 200 million values. Give fewer files.");
    }
    Ok(Array2::from_elem((height, width), f32::NAN))
}

pub fn gather(matrices: &[&Oriented], naming: &mut Naming, work: &mut Work) -> Result<Cohort> {
    let mut keys = Vec::<Rc<Vec<Option<RowKey>>>>::new();
    let mut genes = Vec::new();
    for (at, oriented) in matrices.iter().enumerate() {
        let is_as_last = at > 0
            && !oriented.is_transposed
            && !matrices[at - 1].is_transposed
            && Rc::ptr_eq(&oriented.matrix.labels, &matrices[at - 1].matrix.labels);
        if !is_as_last {
            let hints = if oriented.is_transposed { &[][..] } else { &oriented.matrix.labels.hints };
            genes = naming.genes(&oriented.gene_ids(), hints, &oriented.matrix.layout, work)?;
        }
        // Only the ranks of repeated ids depend on the values.
        let same =
            keys.last().filter(|last| is_as_last && last.iter().flatten().all(|&(_, _, repeat)| repeat == 0)).cloned();
        keys.push(same.unwrap_or_else(|| Rc::new(row_keys(oriented, &genes))));
    }
    let mut distinct = keys.clone();
    distinct.dedup_by(|a, b| Rc::ptr_eq(a, b));
    let rows: BTreeSet<&RowKey> = distinct.iter().flat_map(|keys| keys.iter().flatten()).collect();
    let places: HashMap<&RowKey, usize> = rows.iter().copied().zip(0..).collect();
    let mut values = all_missing(rows.len(), matrices.iter().map(|oriented| oriented.samples.len()).sum())?;
    let (mut samples, mut targets) = (Vec::new(), Vec::new());
    for (at, oriented) in matrices.iter().enumerate() {
        if at == 0 || !Rc::ptr_eq(&keys[at], &keys[at - 1]) {
            targets = keys[at].iter().map(|key| key.as_ref().map(|key| places[key])).collect();
        }
        copy(oriented, &targets, &mut values, samples.len());
        samples.extend(
            samples_of(oriented, matrices.len() > 1)
                .inspect_err(|_| work.review.files[oriented.part].is_faulty = true)?,
        );
    }
    let order = |&a: &usize, &b: &usize| {
        let by_value = values.rows().into_iter().map(|row| row[a].total_cmp(&row[b])).find(|order| order.is_ne());
        by_value.unwrap_or_else(|| samples[a].key.cmp(&samples[b].key))
    };
    let mut columns: Vec<usize> = (0..samples.len()).collect();
    columns.sort_by(order);
    let genes = rows.into_iter().map(|(gene, ..)| gene.clone()).collect();
    let (evidence, had_samples_in_rows) = (evidence(matrices)?, matrices.iter().any(|oriented| oriented.is_transposed));
    let measure = matrices[0].matrix.layout.measure.clone();
    let mut cohort = Cohort { name: String::new(), genes, samples, values, evidence, had_samples_in_rows, measure };
    cohort.keep_samples(&columns);
    Ok(cohort)
}

/// Copies each gene that has a target row, into the columns from `first` on.
fn copy(from: &Oriented, targets: &[Option<usize>], values: &mut Array2<f32>, first: usize) {
    /// Turning a matrix this many samples at a time keeps both sides in the cache.
    const BAND: usize = 32;
    let (matrix, count) = (&from.matrix, from.samples.len());
    let genes = || targets.iter().enumerate().filter_map(|(gene, target)| Some((gene, (*target)?)));
    if !from.is_transposed {
        return genes()
            .for_each(|(gene, target)| row_mut(values, target)[first..][..count].copy_from_slice(matrix.row(gene)));
    }
    for start in (0..count).step_by(BAND) {
        let band: Vec<&[f32]> = (start..count.min(start + BAND)).map(|sample| matrix.row(sample)).collect();
        for (gene, target) in genes() {
            row_mut(values, target)[first + start..]
                .iter_mut()
                .zip(&band)
                .for_each(|(value, sample)| *value = sample[gene]);
        }
    }
}

fn row_keys(matrix: &Oriented, genes: &[Option<String>]) -> Vec<Option<RowKey>> {
    let (ids, mut rows_of) = (matrix.gene_ids(), BTreeMap::<&String, Vec<usize>>::new());
    genes
        .iter()
        .enumerate()
        .filter_map(|(row, gene)| Some((row, gene.as_ref()?)))
        .for_each(|(row, gene)| rows_of.entry(gene).or_default().push(row));
    let mut by_id: Vec<usize> = (0..matrix.samples.len()).collect();
    by_id.sort_by_key(|&sample| &matrix.samples[sample]);
    let mut keys = vec![None; genes.len()];
    for (gene, rows) in rows_of {
        if let [row] = rows[..] {
            keys[row] = Some((gene.clone(), String::new(), 0));
            continue;
        }
        let described = |row: usize| {
            let values: Vec<f32> = by_id.iter().map(|&sample| matrix.value(row, sample)).collect();
            // Summed in order of size, so that the order of the columns cannot show in the last bit.
            let sum: f64 = sorted(&values).into_iter().filter(|value| !value.is_nan()).sum();
            (ids[row].to_ascii_uppercase(), sum, values, row)
        };
        let mut rows: Vec<_> = rows.into_iter().map(described).collect();
        let by_values = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a.total_cmp(b)).find(|order| order.is_ne());
        rows.sort_by(|a, b| {
            a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then_with(|| by_values(&a.2, &b.2).unwrap_or(Ordering::Equal))
        });
        for (rank, (id, _, _, row)) in rows.chunk_by(|(a, ..), (b, ..)| *a == *b).flat_map(|run| run.iter().enumerate())
        {
            keys[*row] = Some((gene.clone(), id.clone(), rank));
        }
    }
    keys
}

fn samples_of(matrix: &Oriented, has_company: bool) -> Result<Vec<Sample>> {
    let is_normal_file = has_company && matrix.is_normal;
    let mut seen = HashMap::new();
    let sample = |(at, key): (usize, &String)| {
        let side = if matrix.is_transposed { "row" } else { "column" };
        if key.is_empty() {
            fail!("In {}, {side} {} of the values has no sample id. Add one.", matrix.matrix.name, at + 1);
        } else if let Some(first) = seen.insert(fold(key), at + 1) {
            let name = &matrix.matrix.name;
            fail!(
                "In {name}, {side}s {first} and {} of the values are both called \"{key}\". Rename one, or mark it as ignored.",
                at + 1
            );
        }
        Ok(Sample { is_normal: is_normal_file || is_normal_barcode(key), ..Sample::new(key) })
    };
    matrix.samples.iter().enumerate().map(sample).collect()
}

fn evidence(matrices: &[&Oriented]) -> Result<ScaleClues> {
    let on = |wanted: fn(Scale) -> bool| {
        matrices.iter().find(|oriented| oriented.matrix.evidence.scale().is_some_and(wanted))
    };
    if let Some((log, linear)) = on(|scale| scale == Scale::Log).zip(on(|scale| scale != Scale::Log)) {
        let (log, linear) = (&log.matrix.name, &linear.matrix.name);
        let problem = error!(
            "{log} holds log values and {linear} does not. Bring them to one scale, or read them as separate cohorts."
        );
        return Err(problem.remedy("matrices", "cohorts"));
    }
    Ok(matrices.iter().fold(ScaleClues::default(), |all, oriented| all.join(oriented.matrix.evidence)))
}

impl Cohort {
    fn keep_samples(&mut self, columns: &[usize]) {
        keep_columns(&mut self.values, columns);
        self.samples = columns.iter().map(|&column| self.samples[column].clone()).collect();
    }
}

/// Tells apart samples of the same id: a patient's tumour and normal tissue, or two files of one GDC sample.
pub fn make_ids_distinct(cohorts: &mut [Cohort], work: &mut Work) -> Result<()> {
    let mut samples: Vec<&mut Sample> = cohorts.iter_mut().flat_map(|cohort| &mut cohort.samples).collect();
    let tumours: BTreeSet<String> =
        samples.iter().filter(|sample| !sample.is_normal).map(|sample| fold(&sample.key)).collect();
    let (mut counts, mut repeated) = (HashMap::<String, usize>::new(), Vec::new());
    for sample in &mut samples {
        if sample.is_normal && tumours.contains(&fold(&sample.key)) {
            sample.id += "-normal";
        }
        let count = counts.entry(fold(&sample.id)).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 && barcode(&sample.key).is_none() {
            fail!(
                "The sample \"{}\" is in two matrices. Leave one file out, or give its samples other ids.",
                sample.key
            );
        } else if *count > 1 {
            sample.id += &format!(" ({count})");
            repeated.push(sample.id.clone());
        }
    }
    if 2 * repeated.len() >= samples.len() {
        fail!("The matrices hold the same samples, such as {}. Give only one of them.", repeated[0]);
    }
    work.review.list("Samples", "Measured more than once; all kept", repeated);
    Ok(())
}

/// Leaves out the samples that the user named, by id or by place, and those without values.
pub fn exclude(cohorts: &mut [Cohort], work: &mut Work) -> Result<()> {
    cohorts.iter_mut().flat_map(|cohort| &mut cohort.samples).zip(0..).for_each(|(sample, place)| sample.place = place);
    let ids: Vec<String> = cohorts.iter().flat_map(|cohort| &cohort.samples).map(|sample| sample.id.clone()).collect();
    let places: HashMap<String, usize> = ids.iter().map(|id| fold(id)).zip(0..).collect();
    let place = |name: &String| {
        let numbered = || name.strip_prefix('#')?.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < ids.len());
        let refusal = || EXCLUDE.refusal(format!("There is no sample \"{name}\". Check its spelling."));
        places.get(&fold(name)).copied().or_else(numbered).ok_or_else(refusal)
    };
    let named = split_list(work.decisions.given(EXCLUDE).unwrap_or_default(), |id| places.contains_key(&fold(id)));
    let mut excluded = named.iter().map(place).collect::<Result<BTreeSet<usize>>>()?;
    if !excluded.is_empty() {
        work.decisions.record(EXCLUDE, &excluded.iter().map(|at| format!("#{}", at + 1)).collect::<Vec<_>>().join(","));
    }
    let names: Vec<String> = excluded.iter().map(|&at| ids[at].clone()).collect();
    let offers = ids.iter().collect::<BTreeSet<_>>().into_iter().map(|id| Offer::new(id, id)).collect();
    let mut control = EXCLUDE.control("", Widget::Several { offers }, &names.join(","));
    control.is_optional = true;
    work.decisions.offer(control);
    work.review.list("Samples", "Left out by you", names);

    let controls: Vec<usize> = (0..ids.len()).filter(|&at| is_control_barcode(&ids[at])).collect();
    if !controls.is_empty() && !work.decisions.settle_or(&CONTROL_SAMPLES, "", work.decisions.is_replay())? {
        work.review.list("Samples", "Left out: control analytes", controls.iter().map(|&at| ids[at].clone()));
        excluded.extend(controls);
    }

    let (mut start, mut empty) = (0, Vec::new());
    for cohort in cohorts {
        let has_values = |at: &usize| cohort.values.column(*at).iter().any(|value| !value.is_nan());
        let wanted = (0..cohort.samples.len()).filter(|at| !excluded.contains(&(start + at)));
        let (kept, without): (Vec<usize>, Vec<usize>) = wanted.partition(has_values);
        empty.extend(without.into_iter().map(|at| ids[start + at].clone()));
        start += cohort.samples.len();
        cohort.keep_samples(&kept);
    }
    if excluded.len() + empty.len() == ids.len() {
        fail!(
            "No sample with values for a gene is left. Leave out fewer samples, or check the matrix and its gene ids."
        );
    }
    work.review.list("Samples", "Left out: no values", empty);
    Ok(())
}
