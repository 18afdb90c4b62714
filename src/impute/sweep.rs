//! Drawing the gaps of a copy, a variable at a time.

use super::kind::DrawKind;
use super::linear::Linear;
use super::outcome::OutcomeLaw;
use super::plan::{GapModel, ModelPlan, Outcome};
use super::regression::Law;
use super::turn::Turn;
use super::workspace::Workspace;
use super::{classes, donors};
use crate::fit::add_scaled;
use crate::fit::random::{Purpose, Stream};
use crate::job::{Cancelled, Job};

impl<'a> Workspace<'a> {
    /// With each variable drawn from those before it alone, which is exact for monotone data.
    pub(crate) fn started(plan: &'a ModelPlan, copy: usize, job: &Job) -> Result<Self, Cancelled> {
        let any_value = |model: &GapModel| {
            vec![plan.cells[model.input][model.seen[0] as usize]; model.missing.len()]
        };
        let mut workspace = Self::new(plan, &plan.models.iter().map(any_value).collect::<Vec<_>>());
        for (place, model) in plan.models.iter().enumerate() {
            job.check()?;
            let later = || plan.models[place..].iter().filter(|later| !later.missing.is_empty());
            let is_known = |column| !later().any(|it| plan.reads(column, it.input));
            workspace.redraw(model, is_known, None, [copy, 0]);
        }
        Ok(workspace)
    }

    /// Draws every gap again. No two sweeps may have the same `copy` and `sweep`.
    pub(crate) fn sweep(&mut self, copy: usize, sweep: usize, job: &Job) -> Result<(), Cancelled> {
        let plan = self.plan;
        let outcome = plan.outcome.as_ref().map(|it| self.draw_law(it, [copy, sweep]));
        for model in &plan.models {
            job.check()?;
            let outcome = outcome.as_ref().filter(|it| model.follows_outcome || it.draws(model));
            let is_used = |column| outcome.is_none_or(|it| !it.is_read_by(&plan.products[column]));
            self.redraw(model, is_used, outcome, [copy, sweep]);
        }
        Ok(())
    }

    fn draw_law(&mut self, outcome: &'a Outcome, when: [usize; 2]) -> OutcomeLaw<'a> {
        let mut stream = self.stream(when, self.plan.cells.len());
        let law = OutcomeLaw::drawn(self, outcome, &mut stream);
        let Law::Normal = outcome.law else { return law };
        let model = &self.plan.models[outcome.model];
        let missing = self.gather(model);
        let turn = Turn::new(self, model, |_| true, &missing, None);
        let mut fit = Linear::fit(&turn, &mut stream);
        add_scaled(&mut fit.fitted, 1.0, &fit.error);
        law.normal(turn.predictors, fit.fitted, fit.effects, fit.drawn_variance)
    }

    /// Where drawn parts give no finite value, as in a division by zero, the last one stays.
    fn computed(&self, model: &GapModel) -> Vec<f64> {
        let recipe = self.plan.guide.recipe(model.input);
        let value = |row: usize| {
            let value = recipe.map(|it| it.value(&|input| self.cells[input][row]));
            value.filter(|it| it.is_finite()).unwrap_or(self.cells[model.input][row])
        };
        model.missing.indices().map(value).collect()
    }

    fn stream(&self, [copy, sweep]: [usize; 2], input: usize) -> Stream {
        Stream::new(self.plan.settings.seed, Purpose::Imputation, copy << 20 | sweep << 10 | input)
    }

    fn redraw(
        &mut self,
        model: &GapModel,
        is_used: impl Fn(usize) -> bool,
        outcome: Option<&OutcomeLaw>,
        when: [usize; 2],
    ) {
        if model.missing.is_empty() {
            return;
        }
        let (missing, mut stream) = (self.gather(model), self.stream(when, model.input));
        let uniforms = stream.uniforms(self.all.len());
        let turn = Turn { uniforms, ..Turn::new(self, model, is_used, &missing, outcome) };
        let cells = match (&model.kind, outcome.filter(|outcome| outcome.draws(model))) {
            (_, Some(outcome)) => {
                outcome.draw(self.plan, model, &missing, &turn.uniforms, &mut stream)
            }
            (DrawKind::Computed, _) => self.computed(model),
            (DrawKind::Classes(levels), _) => classes::draw(&turn, levels, &mut stream),
            (DrawKind::Steps(steps), _) => donors::draw_steps(&turn, steps, &mut stream),
            (DrawKind::Number { values, atoms }, _) => {
                donors::draw_numbers(&turn, values, atoms, &mut stream)
            }
        };
        self.replace(model, &cells, missing);
    }
}
