//! The top of a gene's page: its marks, its place in each result, and its expression by group.

use super::by_group::{self, Plot};
use crate::{
    Result,
    contract::{Exhibit, Fact, Finished, Sampling, Scope, field, nested},
    numeric::vector::row,
    settings,
    stats::tails::LnP,
    study::{
        Attribute, CellMarkers, Dependencies, GeneList, GenePositions, Link, Module, Origin, Pick, Place, Ranking,
        Table, Target, covariates::names, rounded,
    },
};

/// The bundled lists of each cancer's drivers are named by this and the cancer's code.
const DRIVERS_OF: &str = "drivers-";

settings! {
    pub struct Overview {
        /// A gene's symbol, alias or id.
        gene: usize = field::gene("Gene"),
        /// The genes to mark as known drivers.
        known: Pick<GeneList> = field::known_genes().advanced(),
        /// A table with the columns gene, common_essential and strongly_selective.
        dependencies: Pick<Dependencies> = field::dependencies().advanced(),
        /// A table with the columns population and gene.
        cell_markers: Pick<CellMarkers> = field::cell_markers().advanced(),
        /// A table with the columns gene, chromosome, start, end and band.
        gene_positions: Pick<GenePositions> = field::gene_positions().advanced(),
    }
}

pub fn overview(settings: Overview, scope: &Scope) -> Result<Vec<Exhibit>> {
    let name = &scope.study.genes[settings.gene];
    let mut exhibits = vec![Exhibit::Facts(marks(&settings, name, scope)?)];
    for table in [ranks(name, scope), programmes(name, scope)] {
        if table.row_count() > 0 {
            exhibits.push(Exhibit::Table(table));
        }
    }
    Ok(exhibits)
}

fn marks(settings: &Overview, name: &str, scope: &Scope) -> Result<Vec<Fact>> {
    let positions = settings.gene_positions.load()?;
    let position = positions.genes.get(name);
    let band = position.map(|position| position.cytoband.as_ref().unwrap_or(&position.chromosome).as_str());
    let bases = position.map(|position| format!("Bases {} to {}. ", position.start, position.end)).unwrap_or_default();

    let dependencies = settings.dependencies.load()?;
    let dependency = dependencies.genes.get(name);
    let effect = dependency.and_then(|dependency| dependency.mean_effect).map_or(String::new(), |effect| {
        format!(
            "Knocking it out has a mean effect of {} on growth, where -1 is typical of essential genes. ",
            rounded(effect)
        )
    });

    let markers = settings.cell_markers.load()?;
    let population = markers.marked_by(name).map(|population| population.name.as_str());
    Ok(vec![
        Fact::new("symbol", name, ""),
        Fact::new("cytoband", band.unwrap_or("unknown"), bases + settings.gene_positions.title()),
        Fact::new("known driver", driver_mark(&settings.known, name, scope)?, settings.known.title()),
        Fact::new(
            "dependency",
            dependency.map_or("not screened", |dependency| dependency.describe()),
            effect + settings.dependencies.title(),
        ),
        Fact::new("cell-type marker", population.unwrap_or("no"), settings.cell_markers.title()),
    ])
}

fn driver_mark(known: &Pick<GeneList>, name: &str, scope: &Scope) -> Result<String> {
    const MOST_NAMED: usize = 4;
    if !known.load()?.contains(name) {
        return Ok("no".into());
    }
    let cancer = |list: Pick<GeneList>| {
        let code = list.entry.name.strip_prefix(DRIVERS_OF).filter(|_| list.entry.origin == Origin::Bundled)?;
        list.load().ok()?.contains(name).then(|| code.to_string())
    };
    let cancers: Vec<String> = scope.library.offered().filter_map(cancer).collect();
    Ok(match cancers.len() {
        0 => "yes".into(),
        1..=MOST_NAMED => format!("in {}", cancers.join(", ")),
        count => format!("in {count} cancers"),
    })
}

pub fn result_name(result: &Finished) -> String {
    format!("{}. {}", result.index + 1, result.info.name)
}

fn ranks(name: &str, scope: &Scope) -> Table {
    struct Ranked<'a> {
        result: &'a Finished,
        ranking: &'a Ranking,
        place: Option<usize>,
    }
    let mut rows = Vec::new();
    for result in &scope.results {
        let rankings = result.findings.rankings.iter();
        rows.extend(rankings.map(|ranking| Ranked { result, ranking, place: ranking.position(name) }));
    }
    let number = |values: fn(&Ranking) -> &[f64]| {
        rows.iter()
            .map(move |row| row.place.and_then(|place| values(row.ranking).get(place).copied()).unwrap_or(f64::NAN))
    };
    let q = |row: &Ranked| row.place.and_then(|place| row.ranking.q.get(place).copied()).unwrap_or(LnP::MISSING);
    let target = |row: &Ranked| Target::view(Place::Result(row.result.index), "").with("gene", name);
    Table::new("gene-ranks", format!("{name} in this study's results"))
        .text("result", "", rows.iter().map(|row| result_name(row.result)))
        .leading_to(rows.iter().map(target))
        .text("ranking", "", rows.iter().map(|row| &row.ranking.name))
        .numbers("rank", "1 is the top; NA if the method did not rank it", number(|ranking| &ranking.ranks))
        .counts("of", "The genes in the ranking", rows.iter().map(|row| row.ranking.genes.len()))
        .numbers("score", "In the method's own units", number(|ranking| &ranking.scores))
        .probabilities("q", "False discovery rate, if the method tests genes", rows.iter().map(q))
}

/// The modules of every result that the gene belongs to, by its place in them.
fn programmes(name: &str, scope: &Scope) -> Table {
    struct Member<'a> {
        result: &'a Finished,
        module: &'a Module,
        place: usize,
    }
    let mut rows = Vec::new();
    for result in &scope.results {
        let first = rows.len();
        for module in result.findings.modules.iter().flat_map(|found| &found.modules) {
            let place = module.genes.iter().position(|gene| gene == name);
            rows.extend(place.map(|place| Member { result, module, place }));
        }
        rows[first..].sort_by_key(|row| row.place);
    }
    let target = |row: &Member| {
        // A module that is named after one of its genes is chosen through that gene.
        let key = if row.module.genes.contains(&row.module.name) { "gene" } else { "module" };
        Target::view(Place::Result(row.result.index), "").with(key, &row.module.name)
    };
    let weight = |row: &Member| row.module.weights.get(row.place).copied().unwrap_or(f64::NAN);
    Table::new("gene-programmes", format!("Programmes and modules with {name}"))
        .text("module", "", rows.iter().map(|row| &row.module.name))
        .leading_to(rows.iter().map(target))
        .text("result", "", rows.iter().map(|row| result_name(row.result)))
        .counts("place", "1 is the module's weightiest gene", rows.iter().map(|row| row.place + 1))
        .counts("of", "The genes in the module", rows.iter().map(|row| row.module.genes.len()))
        .numbers("weight", "In the method's own units", rows.iter().map(weight))
}

settings! {
    pub struct Expression {
        /// A gene's symbol, alias or id.
        gene: usize = field::gene("Gene"),
        /// The clinical column whose groups are drawn and compared.
        group: Option<Attribute> =
            field::column("Group by", Attribute::is_category).optional().default_from(by_group::default_column),
        sampling: Sampling = nested(),
    }
}

pub fn expression(Expression { gene, group, sampling }: Expression, scope: &Scope) -> Result<Vec<Exhibit>> {
    let study = &scope.study;
    let design = by_group::design(study, group.as_ref(), &sampling)?;
    let column = group.as_ref().map_or("", |column| &column.name);
    let plot = Plot { study, design: &design, column, values: row(&study.values, gene) };
    let mut exhibits =
        vec![plot.figure("expression", &study.genes[gene], by_group::expression_label(study), plot.tests())];
    if let [case, control] = &design.groups[..] {
        let mut target = Target::analysis("differential");
        let strata = names(&sampling.strata, ",");
        let settings = [("group", column), ("case", &case.name), ("control", &control.name), ("strata", &strata)];
        let covariates = sampling.covariates.values();
        for (key, value) in settings.into_iter().chain(covariates.iter().map(|(key, value)| (&**key, &**value))) {
            target = target.with(key, value);
        }
        exhibits.push(Exhibit::Buttons(vec![Link::new("Compare these groups in every gene", target)]));
    }
    Ok(exhibits)
}
