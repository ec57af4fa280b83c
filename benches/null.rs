//! The null benchmark: `cargo bench --bench null [-- runs=N planted=N seed=N ANALYSIS... FLAW...]`. See `docs/design.md`.

#[path = "../tests/null/checks.rs"]
mod checks;
#[path = "../tests/null/studies.rs"]
mod studies;

use std::{ops::Range, rc::Rc};

use checks::{CHECKS, COMMON_FLAWS, Check, Tester};
use oncowire::{analysis::Session, cli, study::Study};
use studies::{Cohort, Flaw, Material, Variant, choose_genes};

const GENES: usize = 800;
const PATIENTS: usize = 160;

/// A real study, with its values as they are in the file.
fn read(name: &str, files: &[&str], decisions: &[(&str, &str)]) -> Rc<Study> {
    let data = std::env::var("ONCOWIRE_DATA").expect("ONCOWIRE_DATA names the real data");
    let sources: Vec<_> = files.iter().map(|file| cli::source(&format!("{data}/studies/{name}/{file}"))).collect();
    let decisions = decisions.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect();
    let mut session = Session::new(cli::bundle()).unwrap();
    session.open(&sources, &decisions).unwrap();
    session.study().clone()
}

fn material() -> Material {
    let logs = |name: &str| read(name, &["expression.tsv.gz", "clinical.tsv"], &[]);
    let (lung, ovarian) = (logs("tcga-luad"), [logs("tcga-ov-881"), logs("ovarian-gse51088")]);
    let brain = read("tcga-gbm", &["counts.tsv.gz"], &[("transform", "none"), ("min-value", "0")]);
    let shared = choose_genes(&[&ovarian[0], &ovarian[1]], GENES + 100);
    Material::new(
        Cohort::of(&lung, &choose_genes(&[&lung], GENES)),
        Cohort::of(&lung, &lung.genes),
        ovarian.map(|study| Cohort::of(&study, &shared)),
        Cohort::of(&brain, &choose_genes(&[&brain], GENES)),
        PATIENTS,
    )
}

/// A study's size, and its genes' correlation, cannot be changed by hand.
fn can_be_mended(flaw: Flaw) -> bool {
    use Flaw::*;
    !matches!(flaw, None | UnequalArms | FewControls | SixtySamples | FifteenSamples | WholeGenome)
}

/// For each kind of call, the number in each run. A refusal is told, and leaves its run out.
fn runs(tester: &Tester, check: &Check, flaw: Flaw, variant: Variant, seeds: Range<u64>) -> Vec<Vec<usize>> {
    let mut by_kind = vec![Vec::new(); check.calls.len()];
    for seed in seeds {
        match tester.calls(check, flaw, variant, seed) {
            Ok(calls) => by_kind.iter_mut().zip(calls).for_each(|(runs, calls)| runs.push(calls)),
            Err(refusal) => eprintln!("{:?}, {flaw:?}, seed {seed}: {refusal}", check.steps),
        }
    }
    by_kind
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let number = |key: &str| words.iter().find_map(|word| word.strip_prefix(key)?.parse().ok());
    let (null_runs, planted_runs) = (number("runs=").unwrap_or(20), number("planted=").unwrap_or(5));
    let first_seed = number("seed=").unwrap_or(1);
    let seeds = |count: u64| first_seed..first_seed + count;
    let is_named = |name: &str| words.iter().any(|word| word == name);
    let is_check_named = |check: &Check| check.calls.iter().any(|(name, _)| is_named(name));
    let is_flaw_named = |flaw: &Flaw| is_named(&format!("{flaw:?}"));
    let flaws_of = |check: &Check| [COMMON_FLAWS, check.flaws].concat();
    let wants_all_checks = !CHECKS.iter().any(is_check_named);
    let wants_all_flaws = !CHECKS.iter().flat_map(flaws_of).any(|flaw| is_flaw_named(&flaw));

    let tester = Tester::new(material(), 0);
    println!("analysis\tflaw\truns_with_a_call\tmost_calls\tplanted_calls\tmended_calls\tverdict");
    for check in CHECKS.iter().filter(|check| wants_all_checks || is_check_named(check)) {
        for flaw in flaws_of(check).into_iter().filter(|flaw| wants_all_flaws || is_flaw_named(flaw)) {
            let null = runs(&tester, check, flaw, Variant::Null, seeds(null_runs));
            let planted = runs(&tester, check, flaw, Variant::Planted, seeds(planted_runs));
            let mended = if can_be_mended(flaw) {
                runs(&tester, check, flaw, Variant::Mended, seeds(planted_runs))
            } else {
                planted.clone()
            };
            for (kind, (name, _)) in check.calls.iter().enumerate() {
                let (calling, most) =
                    (null[kind].iter().filter(|&&calls| calls > 0).count(), null[kind].iter().max().unwrap_or(&0));
                let finished = null[kind].len() + planted[kind].len() + mended[kind].len();
                let [planted, mended] = [&planted, &mended].map(|runs| runs[kind].iter().sum::<usize>());
                let verdict = match () {
                    _ if (finished as u64) < null_runs + 2 * planted_runs => "REFUSED",
                    _ if 10 * calling as u64 > null_runs => "FALSE CALLS",
                    _ if 10 * planted < 9 * mended => "POWER LOST",
                    _ if planted == 0 && planted_runs > 0 => "SILENT",
                    _ => "met",
                };
                println!("{name}\t{flaw:?}\t{calling}\t{most}\t{planted}\t{mended}\t{verdict}");
            }
        }
    }
}
