//! Why a view cannot be drawn.

use std::rc::Rc;

use super::Session;
use crate::{Error, contract::Scope, error, study::Endpoint};

impl Session {
    /// Names what the study or the result lacks for a view. It finds that by asking what would make the view apply.
    pub(crate) fn unsuited_view(&self, result: Option<usize>, id: &str) -> Error {
        let scope = self.scope(result);
        let applies = |scope: &Scope| self.catalogue.view(id, scope).is_some();
        let mut followed = (*scope.study).clone();
        followed.endpoints.push(Endpoint { time: String::new(), event: String::new(), unit: String::new() });
        if applies(&Scope { study: Rc::new(followed), ..scope.clone() }) {
            return error!(
                "The view \"{id}\" needs survival, and no columns of times and events were recognised. Add \
                 a clinical table that has both, or say which two they are."
            )
            .remedy("time-of", "EVENT=TIME");
        }
        let analyses = self.catalogue.analyses.iter().map(|analysis| analysis.info);
        let makers: Vec<&str> = analyses
            .filter(|info| applies(&Scope { analysis: info.id.into(), ..scope.clone() }))
            .map(|info| info.name)
            .collect();
        let cause = match result {
            _ if !makers.is_empty() => format!("shows a result of {}, so run that first", makers.join(" or ")),
            Some(_) => "has nothing to show of this result".into(),
            None if scope.study.genes.is_empty() => "needs a result or an expression matrix, and has neither".into(),
            None => "has nothing to show of this study alone, so run an analysis first".into(),
        };
        let suitable: Vec<&str> = self.views(result).iter().map(|view| view.id).collect();
        let others = if suitable.is_empty() {
            String::new()
        } else {
            format!(" These can be drawn now: {}.", suitable.join(", "))
        };
        error!("The view \"{id}\" {cause}.{others}").remedy("result", "")
    }
}
