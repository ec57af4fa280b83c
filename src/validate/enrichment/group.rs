//! Gene sets and network edges in one group of genes: a ranking's top, or a module.

use super::{
    Allowance, EdgeIndex, RunningSum, SMALLEST_SET, SetIndex, Universe, choose, correlation, evidence_bars,
    sets::IndexedSet,
};
use crate::{
    Result,
    contract::{Exhibit, Fact, Field, Form, Offer, Scope, ViewInfo, field, nested},
    fail, settings,
    stats::tails::LEVEL,
    study::{Findings, GeneSets, Module, Modules, Network, Pick, Ranking, rounded},
};

pub const SETS: ViewInfo = ViewInfo { id: "enrichment", tab: "Enrichment", title: "Enriched gene sets", applies };
pub const EDGES: ViewInfo =
    ViewInfo { id: "network-enrichment", tab: "Enrichment", title: "Network edges within the group", applies };

/// The table lists every set that is called, and others up to this many rows.
const ROWS: usize = 100;

fn applies(scope: &Scope) -> bool {
    !scope.findings.rankings.is_empty() || modules(&scope.findings).next().is_some()
}

fn modules(findings: &Findings) -> impl Iterator<Item = (&Modules, &Module)> {
    findings.modules.iter().flat_map(|all| all.modules.iter().map(move |module| (all, module)))
}

fn tests_module(form: &Form) -> bool {
    form.value("tested").eq_ignore_ascii_case("module")
}

fn tested() -> Field<bool> {
    fn offers(form: &Form) -> Vec<Offer> {
        let findings = &form.scope.findings;
        let (top, module) = (Offer::new("top", "The top genes"), Offer::new("module", "The chosen module"));
        match (findings.rankings.is_empty(), modules(findings).next().is_none(), findings.has_module_for_each_gene()) {
            (true, true, _) | (false, false, true) => vec![top, Offer::new("module", "The chosen gene's module")],
            (true, false, _) => vec![module],
            (false, true, _) => vec![top],
            (false, false, false) => vec![module, top],
        }
    }
    field::one_of("Genes tested", offers)
        .and_then(|index, form| Ok(offers(form)[index].value == "module"))
        .shown_if(|form| offers(form).len() > 1)
}

fn module() -> Field<usize> {
    choose::among("Module", |form| modules(&form.scope.findings).map(|(_, module)| module.name.clone()).collect())
        .shown_if(|form| tests_module(form) && !form.scope.findings.has_module_for_each_gene())
}

settings! {
    pub struct Choice {
        /// The group of genes to test: the top of a ranking, or a module.
        tested: bool = tested(),
        /// Which of the result's rankings to test.
        ranked_by: usize = choose::own_ranking()
            .shown_if(|form| !tests_module(form) && form.scope.findings.rankings.len() > 1),
        /// How many of the ranking's first genes to test.
        top_genes: usize = choose::top_genes().shown_if(|form| !tests_module(form)),
        /// The module to test.
        module: usize = module(),
        /// The gene whose module to test.
        gene: Option<usize> = field::gene("Gene")
            .optional()
            .shown_if(|form| tests_module(form) && form.scope.findings.has_module_for_each_gene()),
        /// A larger module is cut down to this many of its weightiest genes.
        module_genes_tested: usize = field::count("Module genes", 2..=100_000).default(400).shown_if(tests_module).advanced(),
    }
}

struct GeneGroup<'a> {
    name: String,
    genes: &'a [String],
    universe: &'a [String],
    ranking: Option<&'a Ranking>,
}

impl Choice {
    fn group<'a>(&self, scope: &'a Scope) -> Result<GeneGroup<'a>> {
        let findings = &*scope.findings;
        if !self.tested {
            let ranking = &findings.rankings[self.ranked_by];
            let count = choose::top_count(&ranking.scores, self.top_genes);
            if count == 0 {
                fail!("All genes have the same score, so there are no top genes to test.");
            }
            let name = format!("the top {count} genes by {}", ranking.name);
            return Ok(GeneGroup {
                name,
                genes: &ranking.genes[..count],
                universe: &ranking.genes,
                ranking: Some(ranking),
            });
        }
        let (all, module) =
            match self.gene.filter(|_| findings.has_module_for_each_gene()).map(|gene| &scope.study.genes[gene]) {
                Some(gene) => {
                    modules(findings).find(|(_, module)| module.name == *gene).ok_or_else(|| choose::no_module(gene))?
                }
                None => modules(findings).nth(self.module).expect("the module was on offer"),
            };
        let genes = &module.genes[..module.genes.len().min(self.module_genes_tested)];
        let name = format!("{} genes of the module {}", genes.len(), module.name);
        Ok(GeneGroup { name, genes, universe: &all.universe, ranking: None })
    }
}

settings! {
    pub struct SetSettings {
        choice: Choice = nested(),
        /// A bundled collection, or your own GMT file.
        gene_sets: Pick<GeneSets> = field::resource("Gene sets", "hallmark"),
        /// Sets with fewer genes in the background are not tested.
        smallest_set: usize = field::count("Smallest set", 1..=10_000).default(SMALLEST_SET).advanced(),
        /// Left empty, it is measured in the study, or else taken as 0.1. With 0, genes count as independent.
        correlation: Option<f64> = correlation::setting().shown_if(|form| !tests_module(form)),
        /// The set whose running sum is drawn; by default the most enriched. A click on a row of the table sets it.
        gene_set: Option<String> = field::text("Set drawn").optional().shown_if(|form| !tests_module(form)).advanced(),
    }
}

pub fn show_sets(settings: SetSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let (group, collection, title) =
        (settings.choice.group(scope)?, settings.gene_sets.load()?, settings.gene_sets.title());
    let index = SetIndex::with_sizes(&collection, group.universe, settings.smallest_set..=usize::MAX);
    if index.sets.is_empty() {
        fail!(
            "No set of {title} has {} of the {} genes in the background. Choose sets that use the matrix's gene ids.",
            settings.smallest_set,
            group.universe.len()
        );
    }
    let members = index.universe.positions(group.genes);
    let allowance = group.ranking.map(|ranking| Allowance::in_view(ranking, scope, settings.correlation));
    // The top of a ranking is tested with an allowance for correlated genes. A module is not, since its genes were
    // chosen for being correlated.
    let rows =
        allowance.as_ref().map_or_else(|| index.test(&members), |allowance| index.test_top(&members, allowance, ROWS));
    let called = rows.iter().filter(|row| row.q.is_below(LEVEL)).count();
    let verdict = format!(
        "{title}: {called} of {} sets are enriched at q < 0.05 in {}, against a background of {} genes.",
        index.sets.len(),
        group.name,
        group.universe.len()
    );
    let Some(best) = rows.first() else { return Ok(vec![Exhibit::Note(verdict)]) };
    let bars = evidence_bars(rows.iter().map(|row| (index.name(row.set), row.q))).note(verdict);
    let mut caption =
        "Fisher's exact test. The background is the genes that could have been chosen, not the whole genome."
            .to_string();
    caption.extend(allowance.as_ref().map(|allowance| format!(" The p-values {}.", allowance.describe())));
    let table = index.table("enrichment", "Gene sets", &members, &rows[..rows.len().min(called.max(ROWS))]);
    let mut exhibits = vec![Exhibit::figure("enrichment", "Most enriched sets", caption, bars)];
    let Some((ranking, allowance)) = group.ranking.zip(allowance) else {
        return Ok(exhibits.into_iter().chain([Exhibit::Table(table)]).collect());
    };

    exhibits.push(Exhibit::Table(table.selects("gene-set")));
    let drawn = settings.gene_set.as_deref().unwrap_or(index.name(best.set));
    match index.sets.iter().find(|indexed| indexed.set.name.eq_ignore_ascii_case(drawn)) {
        Some(IndexedSet { set, members }) => {
            let genes: Vec<String> = members.iter().map(|&at| ranking.genes[at as usize].clone()).collect();
            let sum = RunningSum::test(ranking, &genes, &allowance, RunningSum::QUICK_DRAWS, scope.seed);
            exhibits.extend(sum.map(|sum| sum.figure("running-sum", &set.name, ranking)));
        }
        None => {
            exhibits.push(Exhibit::Caution(format!("{title} has no tested set \"{drawn}\". Choose one of the table.")))
        }
    }
    Ok(exhibits)
}

settings! {
    pub struct EdgeSettings {
        choice: Choice = nested(),
        /// The network whose edges are counted.
        edges_from: Pick<Network> = field::resource_or_role("Network", "network", "string"),
    }
}

pub fn show_edges(EdgeSettings { choice, edges_from }: EdgeSettings, scope: &Scope) -> Result<Vec<Exhibit>> {
    let group = choice.group(scope)?;
    let universe = Universe::new(group.universe);
    let index = EdgeIndex::new(&*edges_from.load()?, &universe);
    if index.edge_count() == 0 {
        fail!("No edge of {} joins two genes of the background. Choose another network.", edges_from.title());
    }
    let linked = index.test(&universe.positions(group.genes));
    // Genes that chance brings to the top together are co-expressed, and so are often linked.
    let least_q = group.ranking.and_then(|ranking| ranking.q.iter().copied().reduce(|a, b| if b < a { b } else { a }));
    let (p, help) = match least_q {
        Some(q) if q > linked.p => (q, "The ranking's smallest q-value: the top of a ranking by chance is linked too"),
        _ => (linked.p, "Poisson tail"),
    };
    let facts = vec![
        Fact::new("Edges within the group", linked.observed, format!("Of {} in the background", index.edge_count())),
        Fact::new("Expected", rounded(linked.expected), "In a random network where each gene keeps its degree"),
        Fact::new("Fold", rounded(linked.fold()), "Edges found over those expected"),
        Fact::new("p", p, help),
    ];
    let note = format!(
        "Edges of {} among {}. A network that helped to choose these genes is no independent evidence for them.",
        edges_from.title(),
        group.name
    );
    Ok(vec![Exhibit::Facts(facts), Exhibit::Note(note)])
}
