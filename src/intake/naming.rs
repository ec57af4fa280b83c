//! The gene of each row of a matrix.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{
    Work,
    flags::{ENSEMBL_IDS, NUMERIC_IDS},
    layout::Layout,
    mixed::{NARROW, is_everyday_name},
    platform::{self, Platform},
};
use crate::{
    Result,
    formats::{
        cells::is_missing,
        gene_names::{GeneNames, Route, everyday, genes_of_date, is_ensembl, is_number, plain},
    },
};

fn is_gene(id: &str, names: &GeneNames) -> bool {
    let is_compound = || id.contains('|') && names.find_inside(id).is_some();
    // DepMap heads its columns "ESR1 (2099)".
    let is_numbered = || id.ends_with(')') && names.find(id).is_some_and(|(_, route)| route == Route::Entrez);
    names.is_surely_gene(id) || is_everyday_name(id) || is_numbered() || is_compound()
}

/// The share of ids that are surely genes.
pub fn share_of_genes<'a>(ids: impl Iterator<Item = &'a str> + Clone, names: &GeneNames) -> f64 {
    ids.clone().filter(|id| is_gene(id, names)).count() as f64 / ids.count().max(1) as f64
}

/// What became of the ids of all matrices.
#[derive(Default)]
pub struct Naming {
    pub platform: Platform,
    /// The (id, gene) pairs that lists and networks must follow.
    pub adopted: Vec<(String, String)>,
    routes: BTreeMap<&'static str, usize>,
    unknown: BTreeSet<String>,
    unmapped: BTreeSet<String>,
    restored: BTreeSet<String>,
    /// Whether some matrix has Entrez ids that are mostly not in the map.
    has_foreign_numbers: bool,
    /// The one spelling of each unknown id, by its upper case.
    spellings: HashMap<String, String>,
}

impl Naming {
    /// The gene of each id, or nothing for a row that is left out.
    pub fn genes(
        &mut self,
        ids: &[&str],
        hints: &[String],
        layout: &Layout,
        work: &mut Work,
    ) -> Result<Vec<Option<String>>> {
        let are_ensembl = 2 * ids.iter().filter(|id| is_ensembl(id)).count() > ids.len();
        if are_ensembl && work.decisions.settle_or(&ENSEMBL_IDS, "", false)? {
            return Ok(ids.iter().map(|id| (!is_missing(id)).then(|| plain(id).to_string())).collect());
        }
        let names = work.names.clone();
        let on_platform = |id: &str| self.platform.get(&platform::key(id));
        let has_platform =
            !self.platform.is_empty() && 2 * ids.iter().filter_map(|id| on_platform(id)).count() >= ids.len();
        let numbers: Vec<&str> = ids.iter().copied().filter(|id| is_number(id)).collect();
        let are_entrez = if has_platform || 2 * numbers.len() <= ids.len() {
            !has_platform
        } else {
            work.decisions.settle_or(&NUMERIC_IDS, "", are_entrez(&numbers, layout, &names))?
        };
        let find = |(row, id): (usize, &&str)| {
            let by_id = names.find(id).filter(|_| are_entrez || !is_number(id));
            let hinted = || names.find(hints.get(row)?);
            let is_entrez = |(_, route): &(&str, Route)| *route == Route::Entrez;
            match by_id {
                // An old symbol may have moved to another gene since, and the Entrez id beside it has not.
                Some((_, Route::Symbol)) if layout.entrez.is_some() => hinted().filter(is_entrez).or(by_id),
                Some((_, Route::Symbol | Route::Entrez | Route::Ensembl)) => by_id,
                Some((_, Route::SharedEnsembl)) if hints.get(row).is_some_and(|hint| hint != "|") => hinted(),
                _ => hinted().or(by_id).or_else(|| Some((everyday(id).filter(|_| ids.len() <= NARROW)?, Route::Alias))),
            }
        };
        let mut found: Vec<Option<(&str, Route)>> = ids.iter().enumerate().map(find).collect();
        // Only where most ids are compounds, since many a gene's name holds that of another.
        if !has_platform && 2 * found.iter().flatten().count() < ids.len() {
            let some = ids.iter().step_by(ids.len().div_ceil(200));
            if 2 * some.clone().filter(|id| names.find_inside(id).is_some()).count() >= some.count() {
                for (found, id) in found.iter_mut().zip(ids).filter(|(found, _)| found.is_none()) {
                    *found = names.find_inside(id).map(|symbol| (symbol, Route::Symbol));
                }
            }
        }
        self.has_foreign_numbers |= !has_platform
            && 2 * numbers.len() > ids.len()
            && 5 * found.iter().flatten().count() < ids.len()
            && heads_entrez(layout);
        let current: HashSet<&str> =
            found.iter().flatten().filter(|(_, route)| *route == Route::Symbol).map(|(symbol, _)| *symbol).collect();
        // Among ids that are mostly not human genes, one that spells an alias does so by chance.
        let has_aliases = 2 * found.iter().flatten().count() >= ids.len();

        let mut genes = Vec::with_capacity(ids.len());
        for (row, (&id, found)) in ids.iter().zip(found).enumerate() {
            // An alias beside the symbol that it leads to is another gene, and must not displace that one.
            let found =
                found.filter(|(symbol, route)| *route != Route::Alias || (has_aliases && !current.contains(symbol)));
            let hint = hints.get(row).and_then(|hint| hint.split('|').next()).filter(|hint| !hint.is_empty());
            let (gene, route) = match found {
                _ if has_platform => (self.platform.get(&platform::key(id)).cloned().flatten(), "platform table"),
                Some((symbol, route)) => (Some(symbol.into()), route_name(route)),
                None => (hint.or((!is_missing(id)).then(|| plain(id))).map(|unknown| self.spelled(unknown)), ""),
            };
            match &gene {
                None => _ = self.unmapped.insert(if id.is_empty() { format!("(row {})", row + 1) } else { id.into() }),
                Some(gene) if route.is_empty() => _ = self.unknown.insert(gene.clone()),
                Some(_) => *self.routes.entry(route).or_default() += 1,
            }
            if let Some(gene) = gene.as_ref().filter(|gene| *gene != id || route.is_empty()) {
                self.adopted.push((id.into(), gene.clone()));
                if route == route_name(Route::Date) {
                    self.restored.insert(format!("{id} as {gene}"));
                }
            }
            genes.push(gene);
        }
        Ok(genes)
    }

    fn spelled(&mut self, id: &str) -> String {
        self.spellings.entry(id.to_ascii_uppercase()).or_insert_with(|| id.into()).clone()
    }

    pub fn report(&mut self, work: &mut Work) {
        let (review, known) = (&mut work.review, self.routes.values().sum::<usize>());
        self.adopted.extend(self.unknown.iter().map(|gene| (gene.clone(), gene.clone())));
        let routes: Vec<String> = self.routes.iter().map(|(route, count)| format!("{count} by {route}")).collect();
        review.matched("Gene ids", known, known + self.unknown.len() + self.unmapped.len(), &routes.join(", "));
        if self.has_foreign_numbers {
            review.caution(
                "Hardly any of the Entrez ids is a human gene's, and only human genes are mapped. If they are of another \
                 species, add a table of these ids with their symbols.",
            );
        }
        let dates: Vec<String> =
            self.unknown.iter().filter(|id| !is_number(id) && genes_of_date(id).len() > 1).cloned().collect();
        for date in dates.iter().take(5) {
            let genes = genes_of_date(date).join(" or ");
            review.caution(format!(
                "A spreadsheet turned a gene into the date {date}. It could be {genes}, so it keeps that name. Put the \
                 symbol back in the file."
            ));
        }
        review.list("Genes", "Restored from dates", std::mem::take(&mut self.restored));
        review.list("Genes", "Not in the gene map; kept under their own ids", std::mem::take(&mut self.unknown));
        review.list("Rows", "Left out: of no gene, or of several", std::mem::take(&mut self.unmapped));
    }
}

fn route_name(route: Route) -> &'static str {
    match route {
        Route::Symbol => "symbol",
        Route::Alias => "alias",
        Route::Entrez => "Entrez id",
        Route::Ensembl | Route::SharedEnsembl => "Ensembl id",
        Route::Date => "date",
    }
}

fn heads_entrez(layout: &Layout) -> bool {
    let heading = layout.corner().to_lowercase();
    heading.contains("entrez") || heading.starts_with("gene")
}

/// Probe and row numbers fall on Entrez ids by chance, but less often, and they run without gaps.
fn are_entrez(numbers: &[&str], layout: &Layout, names: &GeneNames) -> bool {
    let heading = layout.corner().to_lowercase();
    if heading.contains("entrez") || heading.contains("probe") || layout.format.starts_with("GEO") {
        return heading.contains("entrez");
    }
    let mut values: Vec<u64> = numbers.iter().filter_map(|id| id.parse().ok()).collect();
    values.sort_unstable();
    let neighbours = values.windows(2).filter(|pair| pair[1] - pair[0] == 1).count();
    let known = numbers.iter().filter(|id| names.find(id).is_some()).count();
    4 * known >= 3 * numbers.len() && 10 * neighbours < 9 * (numbers.len() - 1).max(1)
}
