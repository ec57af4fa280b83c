//! IDEA on lesions that were planted. The paper has no simulation, so this one is our own.

pub mod planted;

use planted::{LESIONS, MODULATOR, Planted, plant};

use super::{
    assemble::{learn::Learner, mindy::Triple},
    changes::Trial,
    outcome::Outcome,
    run::contrast,
    score::Level,
    tested::Tested,
};
use crate::{
    Result,
    contract::{
        AnalysisInfo, Axis, Catalogue, Chart, Colour, Context, Exhibit, Layer, Mark, Purpose, Scope, ViewInfo, field,
    },
    settings,
    study::{Design, Findings, Study, Table, rounded},
};

const INFO: AnalysisInfo = AnalysisInfo {
    id: "simulate-idea",
    name: "IDEA simulation",
    question: "Does IDEA find planted hubs and a planted modulator?",
    needs: "no study",
    citation: super::CITATION,
    purpose: Purpose::Simulate,
    revision: 3,
};

const VIEW: ViewInfo = ViewInfo {
    id: "idea-planted",
    tab: "Planted genes",
    title: "Planted genes",
    applies: |scope| scope.analysis == INFO.id,
};

pub fn register(catalogue: &mut Catalogue) {
    catalogue.add_analysis(INFO, run);
    catalogue.add_view(VIEW, show);
}

settings! {
    struct Settings {
        /// The number of samples, the phenotype's included.
        samples: usize = field::count("Samples", 80..=2000).default(200),
        /// How many of them have the phenotype.
        phenotype_size: usize = field::count("Phenotype size", 3..=60).default(20),
        /// How far the raised genes rise there, in standard deviations.
        shift: f64 = field::number("Shift", 0.0..=5.0).default(2),
        /// Random phenotypes show how often anything is called by chance.
        random_phenotypes: usize = field::count("Random phenotypes", 1..=1000).default(100).advanced(),
    }
}

/// What the view draws, at each level.
#[derive(serde::Serialize, serde::Deserialize)]
struct LevelScores {
    planted: Vec<f64>,
    /// The best gene that has nothing to do with a lesion.
    bystander: f64,
    reference: f64,
}

async fn run(settings: Settings, Context { seed, job, .. }: Context) -> Result<Findings> {
    let Settings { samples, phenotype_size, shift, random_phenotypes } = settings;
    let Planted { study, phenotype, network, modulators } = plant(samples, phenotype_size, shift, seed);
    let (design, tested) = (Design::of_everyone(&study), Tested::new(&network, &study, 0.0, |_| true));
    let contrasts = vec![contrast(&phenotype, None, &design.samples())];
    let outcome = Trial::start(&job.portion(0.8), &study, &design, tested, contrasts, random_phenotypes, seed)
        .await
        .finish()
        .await;
    let learner = Learner::new(&job.portion(0.04), &study, &design, study.genes.len(), seed).await?;
    let (triples, mindy_methods) = learner.mindy(&job.portion(0.16), &network, &modulators).await?;

    let (phenotype, planted) =
        (&outcome.phenotypes[0], LESIONS.map(|(gene, _)| study.gene(gene).expect("it was planted")));
    let ranks = Level::ALL.map(|level| outcome.scores(phenotype, level).ranks(study.genes.len()));
    let [strict, sensitive] = ranks.each_ref().map(|ranks| planted.iter().filter(|&&gene| ranks[gene] <= 10.0).count());
    let found = triples.iter().filter(|triple| study.genes[triple.modulator] == MODULATOR).count();
    let summary = format!(
        "Of 4 planted genes, {strict} are in the top ten at the strict level and {sensitive} at the sensitive level. \
         {} of {random_phenotypes} random phenotypes have any strict call. MINDy finds {found} triples of the planted \
         modulator and {} of others.",
        phenotype.random_with_calls(),
        triples.len() - found,
    );
    let methods = format!(
        "{} genes were simulated in {samples} samples, {phenotype_size} of them with the phenotype, on a network of {} \
         edges. Three hubs and a modulator, with 30 edges each, were planted; raised genes rose by {shift} standard \
         deviations. IDEA ran with its defaults. {mindy_methods}",
        study.genes.len(),
        outcome.information.len(),
    );
    let mut findings = Findings::new(summary, methods);
    findings.tables.extend([planted_table(&outcome, &planted, &ranks), triple_table(&triples, &study)]);
    findings.set_detail(&Level::ALL.map(|level| {
        let scores = outcome.scores(phenotype, level);
        let bystanders = scores.ranked().into_iter().filter(|&gene| study.genes[gene].starts_with("SIM"));
        LevelScores {
            planted: planted.iter().map(|&gene| scores.of(gene).total()).collect(),
            bystander: bystanders.map(|gene| scores.of(gene).total()).fold(0.0, f64::max),
            reference: phenotype.reference(level),
        }
    }));
    Ok(findings)
}

fn planted_table(outcome: &Outcome, planted: &[usize; 4], ranks: &[Vec<f64>; 2]) -> Table {
    let (phenotype, mut table) = (&outcome.phenotypes[0], Table::new("planted", "Planted genes"));
    table = table.text("gene", "The planted gene", LESIONS.map(|(gene, _)| gene));
    for level in Level::ALL {
        let (scores, name) = (outcome.scores(phenotype, level), level.name());
        table = table
            .numbers(
                &format!("rank_{name}"),
                "Genes that score 0 have no rank",
                planted.map(|gene| ranks[level as usize][gene]),
            )
            .numbers(
                &format!("score_{name}"),
                "IDEA's score at that level",
                planted.map(|gene| scores.of(gene).total()),
            );
    }
    let baseline = phenotype.differential.ranks();
    table.numbers("de_rank", "Rank by differential expression", planted.map(|gene| baseline[gene])).text(
        "lesion",
        "What happens to it in the phenotype",
        LESIONS.map(|(_, change)| change),
    )
}

fn triple_table(triples: &[Triple], study: &Study) -> Table {
    let names = |gene: fn(&Triple) -> usize| triples.iter().map(move |triple| &study.genes[gene(triple)]);
    Table::new("triples", "Triples that MINDy finds")
        .text("modulator", "The planted one, or a decoy", names(|triple| triple.modulator))
        .text("factor", "The transcription factor", names(|triple| triple.factor))
        .text("target", "Its target", names(|triple| triple.target))
        .probabilities("p", "Two-sided, before Bonferroni's correction", triples.iter().map(|triple| triple.p))
}

fn show((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let levels = scope.findings.detail::<[LevelScores; 2]>()?;
    let names = LESIONS.map(|(gene, _)| gene).into_iter().chain(["Best bystander", "Random phenotypes (95%)"]);
    let mut chart = Chart::new(Axis::new("Score"), Axis::new("").categories(names));
    for (at, scores) in levels.iter().enumerate() {
        let bar = |(&score, row): (&f64, u8)| {
            let top = f64::from(row) + 0.36 * (at as f64 - 1.0);
            [(0.0, top), (score, top + 0.36)]
        };
        let bars = scores.planted.iter().chain([&scores.bystander, &scores.reference]).zip(0..).flat_map(bar);
        let (_, label, _) = Level::CHOICES[at];
        chart = chart.layer(Layer::new(Mark::Boxes, Colour::series(at), bars).named(label));
    }
    let [strict, sensitive] = levels.each_ref().map(|scores| rounded(scores.planted[2]));
    let claim = format!(
        "The paper claims that IDEA finds lesions that differential expression misses, and shows it on lymphomas with the \
         authors' own network. It has no simulation, so nothing here reproduces its figures. HUB-QUIET tests the claim \
         alone, as its level does not change: it scores {strict} at the strict level and {sensitive} at the sensitive one."
    );
    let caption = "A bystander is a gene without a planted edge. The last row is the top score that one random phenotype \
                   in twenty passes.";
    let lesions = LESIONS.map(|(gene, lesion)| format!("{gene} is {lesion}."));
    Ok(vec![
        Exhibit::Note(claim),
        Exhibit::figure("planted", "Scores of the planted genes", caption, chart),
        Exhibit::Note(format!("In the phenotype, {}", lesions.join(" "))),
    ])
}
