//! One table of every gene's rank under each method, and their robust rank aggregate.

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    contract::{AnalysisInfo, Context, Finished, Form, Purpose, covariates, field},
    fail,
    job::wire::packed,
    settings,
    stats::{aggregation::robust_score, tails::LnP},
    study::{Findings, GeneList, Modules, Pick, Ranking, Resource, ScoreKind, Study, Table},
    validate::enrichment::{Universe, choose},
};

pub const INFO: AnalysisInfo = AnalysisInfo {
    id: "consensus",
    name: "Consensus",
    question: "On which genes do the methods agree?",
    needs: "two results or more",
    citation: "Kolde et al., Bioinformatics 28:573, 2012",
    purpose: Purpose::Check,
    revision: 2,
};

settings! {
    pub struct Settings {
        /// The results to set side by side.
        rankings: Vec<Pick<Ranking>> = field::resources("Rankings").default_from(of_each_method::<Ranking>).and_then(|chosen, _| {
            if chosen.len() < 2 {
                fail!("Choose two rankings or more. Run other methods first, or add ranked lists of your own.");
            }
            Ok(chosen)
        }),
        /// Insists that every ranking was adjusted for these, separated by commas. A consensus has no samples to adjust.
        _covariates: () = covariates::of_rankings(),
        /// The modules whose edges make up the merged network.
        modules: Vec<Pick<Modules>> = field::resources("Modules").default_from(of_each_method::<Modules>),
        /// A Cox screen, whose p-values are listed beside the ranks.
        survival_ranking: Option<Pick<Ranking>> = choose::screen("Survival screen", |_, _| true),
        /// The genes to mark as known drivers.
        known: Pick<GeneList> = field::known_genes(),
    }
}

/// The first output of this kind from the latest result of each method on the study.
fn of_each_method<T: Resource>(form: &Form) -> Option<String> {
    let results = &form.scope.results;
    let is_latest =
        |result: &&Finished| results.iter().all(|other| other.info.id != result.info.id || other.index <= result.index);
    let first_output = |result: &Finished| {
        let is_its = |pick: &Pick<T>| pick.entry.maker().is_some_and(|maker| maker.result == Some(result.index));
        Some(form.scope.library.at_hand().find(is_its)?.name())
    };
    let of_methods = results.iter().filter(|result| result.info.purpose == Purpose::Discover);
    Some(of_methods.filter(is_latest).filter_map(first_output).collect::<Vec<_>>().join(","))
}

/// One method's verdict on every gene of the study.
#[derive(Serialize, Deserialize)]
pub struct Ranks {
    pub method: String,
    /// Mid-ranks from 1; NaN for genes that the method could not score.
    #[serde(with = "packed")]
    pub ranks: Vec<f64>,
    pub scored: usize,
}

/// The edges that one method found, as pairs of the study's genes.
#[derive(Serialize, Deserialize)]
pub struct Links {
    pub method: String,
    #[serde(with = "packed")]
    pub edges: Vec<[u32; 2]>,
}

#[derive(Serialize, Deserialize)]
pub struct Consensus {
    pub ranks: Vec<Ranks>,
    pub links: Vec<Links>,
}

impl Ranks {
    fn new(ranking: &Ranking, study: &Study) -> Self {
        // Genes that their method left without a rank are tied for the last places.
        let (scored, ranked) = (ranking.ranks.len(), ranking.ranks.iter().filter(|rank| !rank.is_nan()).count());
        let last = (ranked + 1 + scored) as f64 / 2.0;
        let ranks: Vec<f64> = ranking.ranks.iter().map(|&rank| if rank.is_nan() { last } else { rank }).collect();
        let ranks = Universe::new(&study.genes).spread(&ranking.genes, &ranks, f64::NAN);
        Self { method: ranking.name.clone(), ranks, scored }
    }
}

impl Links {
    /// A module without edges of its own links its weightiest gene to the others.
    fn new(modules: &Modules, study: &Study) -> Self {
        const LINKED_MEMBERS: u32 = 20;
        let mut edges = Vec::new();
        for module in &modules.modules {
            let star = (1..LINKED_MEMBERS.min(module.genes.len() as u32))
                .map(|member| (0, member))
                .filter(|_| module.edges.is_empty());
            let gene = |at: u32| study.gene(&module.genes[at as usize]).map(|gene| gene as u32);
            edges.extend(module.edges.iter().copied().chain(star).filter_map(|(a, b)| Some([gene(a)?, gene(b)?])));
        }
        Self { method: modules.name.clone(), edges }
    }
}

pub async fn run(settings: Settings, Context { study, .. }: Context) -> Result<Findings> {
    let mut ranks: Vec<Ranks> = Vec::new();
    for pick in &settings.rankings {
        let mut ranked = Ranks::new(&*pick.load()?, &study);
        if ranks.iter().any(|earlier| earlier.method == ranked.method) {
            ranked.method = format!("{} {}", ranked.method, ranks.len() + 1);
        }
        ranks.push(ranked);
    }
    let shares = |gene: usize| -> Vec<f64> {
        ranks.iter().map(|ranked| ranked.ranks[gene] / ranked.scored as f64).filter(|share| !share.is_nan()).collect()
    };
    let genes: Vec<usize> = (0..study.genes.len()).filter(|&gene| !shares(gene).is_empty()).collect();
    if genes.is_empty() {
        fail!("None of the ranked genes is in the open study. Choose rankings that were made from it.");
    }

    let names = ranks.iter().map(|ranked| ranked.method.as_str()).collect::<Vec<_>>().join(", ");
    let mut findings = Findings::new(
        format!("{} genes ranked across {names}.", genes.len()),
        format!(
            "The rankings of {names} were combined by robust rank aggregation, for each gene over the methods that \
             scored it, with ties at mid-rank."
        ),
    );
    findings.cautions.push(
        "The methods ask different questions of the same data, so the aggregate is a rank and not a test.".into(),
    );
    let help = "Robust rank aggregate; higher means high under more methods than chance would give. Not a p-value";
    let mut columns = Table::new("genes", "Genes by consensus").numbers(
        "score",
        help,
        genes.iter().map(|&gene| robust_score(shares(gene))),
    );
    let universe = Universe::new(&study.genes);
    for (Ranks { method, scored, .. }, pick) in ranks.iter().zip(&settings.rankings) {
        let ranking = pick.load()?;
        let shown = universe.spread(&ranking.genes, &ranking.ranks, f64::NAN);
        let help =
            format!("Rank among the {scored} genes that it scored, as in its own table; NA if it has none there");
        columns = columns.numbers(method, &help, genes.iter().map(|&gene| shown[gene]));
    }
    let known = settings.known.load()?;
    let is_known = genes.iter().map(|&gene| if known.contains(&study.genes[gene]) { "yes" } else { "no" });
    columns = columns.text("driver", "Whether it is among the known genes", is_known);
    if let Some(screen) = &settings.survival_ranking {
        let screen = screen.load()?;
        let p = universe.spread(&screen.genes, &screen.p, LnP::MISSING);
        let endpoint = match &screen.kind {
            ScoreKind::Survival(Some(screened)) => format!(" of {}", screened.endpoint.time),
            _ => String::new(),
        };
        let help = format!("The gene's own Cox model{endpoint}, uncorrected");
        columns = columns.probabilities("survival_p", &help, genes.iter().map(|&gene| p[gene]));
    }
    findings.rank_genes(INFO.name, ScoreKind::Strength, &study, &genes, columns);
    let links = settings.modules.iter().map(|pick| Ok(Links::new(&*pick.load()?, &study))).collect::<Result<_>>()?;
    findings.set_detail(&Consensus { ranks, links });
    Ok(findings)
}
