//! The settings of an analysis that tests sets of genes in an earlier ranking.

use super::{Allowance, correlation};
use crate::{
    Result,
    contract::{Declared, Form, Sampling, Values, covariates, field, nested},
    settings,
    study::{Design, Ranking, Study},
};

settings! {
    /// Where the correlation between a set's genes comes from. Declare it after the setting `ranking`.
    pub struct Correlation {
        /// Left empty, it is measured in the study, or else taken as 0.1. With 0, genes count as independent, as in the original.
        correlation: Option<f64> = correlation::setting(),
        samples: AsRanked = nested(),
    }
}

impl Correlation {
    /// With the samples in which it is measured, if it is.
    pub fn allowance<'a>(&self, ranking: &Ranking, study: &'a Study) -> Result<(Allowance<'a>, Option<Design>)> {
        let AsRanked { sampling, objection } = &self.samples;
        objection.clone()?;
        let is_measurable = self.correlation.is_none() && !study.genes.is_empty();
        let design = is_measurable.then(|| sampling.design(study, vec![sampling.everyone(study)])).transpose()?;
        let allowance = Allowance::new(ranking, study, design.as_ref(), self.correlation);
        let used_for = Some("The ranking is used as it stands. Its genes' correlations are measured in".into());
        let design = design.filter(|_| allowance.is_measured()).map(|design| Design { used_for, ..design });
        Ok((allowance, design))
    }
}

/// The samples in which correlations are measured. By default they are adjusted as the ranking was, and for its groups,
/// since genes that differ between those are not correlated by chance.
pub struct AsRanked {
    sampling: Sampling,
    /// A covariate that is named here cannot adjust a ranking that was made without it.
    objection: Result<()>,
}

impl Declared for AsRanked {
    fn read(form: &mut Form) -> Option<Self> {
        let ranking = form.inputs.iter().find(|input| input.role == "ranking");
        let used: Vec<String> =
            ["covariates", "group"].into_iter().filter_map(|key| ranking?.entry.setting(key)).collect();
        let is_column = |name: &str| form.scope.study.clinical.attribute(name).is_ok();
        let mut columns = field::split_list(&used.join(","), is_column);
        columns.retain(|name| is_column(name));
        let is_of_a_result = ranking.is_some_and(|ranking| ranking.entry.maker().is_some());
        let named = form.given("covariates").filter(|_| is_of_a_result).unwrap_or_default();
        let objection = covariates::check_rankings(named, &["covariates", "covariate-genes", "group"], form);

        let mut values = Values::from([("covariates".into(), columns.join(","))]);
        for key in covariates::KEYS.into_iter().chain(["strata", "tissue", "per-patient"]) {
            values.extend(form.given(key).map(|value| (key.into(), value.into())));
        }
        Some(Self { sampling: form.read_from(&values)?, objection })
    }
}
