//! Whether the parts of a stored study or result fit together. A checksum cannot tell if another program wrote them.

use super::{Cells, Column, Design, Findings, Leads, Module, Ranking, Scores, Study, Table};

impl Study {
    /// Whether every part has a value for each sample, and every index is in range.
    pub(crate) fn is_sound(&self) -> bool {
        let (count, assays) = (self.samples.len(), &self.assays);
        self.check_sizes().is_ok()
            && self.keys.len() == count
            && [0, count].contains(&self.depths.len())
            && self.patients.iter().all(|&patient| patient < count)
            && assays.mutations.iter().all(|assay| assay.is_sound())
            && assays.copy_number.iter().all(|assay| assay.values.nrows() == assay.genes.len())
    }
}

impl Findings {
    /// Whether lists that go together are equally long, and every index is in range. A method's own detail is not checked.
    pub(crate) fn is_sound_for(&self, study: &Study) -> bool {
        self.design.iter().all(|design| is_sound_design(design, study))
            && self.tables.iter().all(|table| is_sound_table(table, study))
            && self.scores.iter().all(|scores| are_sound_scores(scores, study))
            && self.rankings.iter().all(is_sound_ranking)
            && self.modules.iter().flat_map(|found| &found.modules).all(is_sound_module)
    }
}

fn is_sound_design(design: &Design, study: &Study) -> bool {
    let count = study.samples.len();
    design.samples_by_group().into_iter().all(|sample| sample < count)
        && [0, count].contains(&design.strata.labels.len())
        && design.terms.iter().all(|(_, values)| values.len() == count)
}

fn is_sound_table(table: &Table, study: &Study) -> bool {
    let is_sound = |Column { cells, leads, .. }: &Column| {
        let is_in_range = match cells {
            Cells::Gene(genes) => genes.iter().all(|&gene| (gene as usize) < study.genes.len()),
            Cells::Sample(samples) => samples.iter().all(|&sample| (sample as usize) < study.samples.len()),
            _ => true,
        };
        let lacks_targets = matches!(leads, Some(Leads::Each(targets)) if targets.len() != cells.count());
        cells.count() == table.row_count() && is_in_range && !lacks_targets
    };
    table.columns.iter().all(is_sound)
}

fn are_sound_scores(scores: &Scores, study: &Study) -> bool {
    scores.values.dim() == (scores.labels.len(), scores.samples.len())
        && scores.samples.iter().all(|&sample| sample < study.samples.len())
}

fn is_sound_ranking(ranking: &Ranking) -> bool {
    let count = ranking.genes.len();
    let optional = [ranking.ranks.len(), ranking.p.len(), ranking.q.len()];
    ranking.scores.len() == count && optional.iter().all(|length| [0, count].contains(length))
}

fn is_sound_module(module: &Module) -> bool {
    module.edges.iter().all(|&(a, b)| (a.max(b) as usize) < module.genes.len())
}
