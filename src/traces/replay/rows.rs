//! The arguments of a parameterised test. The framework carries them from a provider method to the
//! test unseen, so they are matched by value.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Replay;
use super::journal::Provenance;
use super::plan::MethodPlan;
use super::value::{JvmValue, ShadowValue};
use crate::lang::frameworks::testing::PROPERTIES;
use crate::traces::trace::{ObjectId, Role};

/// Frameworks take rows in order, so a match is near the front or nowhere.
const MAX_SEARCHED: usize = 64;

#[derive(Default)]
pub struct Rows {
    unused: VecDeque<ShadowValue>,
    /// The row that JUnit 4 puts into the fields of each instance of the test class.
    injected: FxHashMap<ObjectId, Vec<ShadowValue>>,
    invocations: u16,
    /// Rows that the provider gives, but whose runs are not in the recording.
    left_out: usize,
    /// Whether the arguments of a test fitted none of the rows that were searched, and there are more.
    pub was_search_cut: bool,
}

impl Rows {
    pub fn after(earlier: usize) -> Self {
        Self {
            invocations: earlier.try_into().unwrap_or(u16::MAX),
            left_out: earlier,
            ..Self::default()
        }
    }
}

impl<'p> Replay<'p> {
    /// Takes the rows out of what a method returned to the framework.
    pub(super) fn collect_rows(&mut self, plan: &MethodPlan<'p>, result: ShadowValue) {
        // For `@EnumSource` the annotation is the input, and not the enum's own list of constants.
        let lists_an_enum = plan.method.name == "values"
            && plan.class.superclass.as_deref() == Some("java/lang/Enum");
        if plan.method.descriptor.ends_with("/Arguments;") {
            self.rows.unused.push_back(result);
        } else if !plan.method.name.starts_with("lambda$") && !lists_an_enum {
            self.rows.unused.extend(self.shadow.members(result).items);
        }
        let passed = self.rows.left_out.min(self.rows.unused.len());
        self.rows.unused.drain(..passed);
        self.rows.left_out -= passed;
    }

    /// Gives sources to the arguments that the framework passed to a method.
    pub(super) fn supply(
        &mut self,
        plan: &MethodPlan<'p>,
        built: Option<ShadowValue>,
        arguments: &mut [ShadowValue],
    ) {
        let is_test = plan.method.name == self.test.method;
        let has_this = !plan.method.is_static && built.is_none() && !arguments.is_empty();
        let arguments = &mut arguments[usize::from(has_this)..];
        let mentions =
            |annotation| is_test && plan.class.pool.texts().any(|it| it.ends_with(annotation));
        if mentions("/FieldSource;") && self.rows.invocations == 0 {
            for field in self.static_fields(plan) {
                self.rows.unused.extend(self.shadow.members(field).items);
            }
        }
        self.is_property |= PROPERTIES.into_iter().any(mentions);
        let is_theory = mentions("/theories/Theory;");
        if arguments.is_empty() {
            self.inject(plan, built);
        } else if let Some(row) = (!is_theory).then(|| self.take_row(arguments)).flatten() {
            arguments.iter_mut().zip(row).for_each(|(argument, cell)| argument.node = cell.node);
        } else if is_test {
            self.rows.was_search_cut |= !is_theory && self.rows.unused.len() > MAX_SEARCHED;
            let invocation = self.rows.invocations;
            let labels = plan.parameters.iter().skip(usize::from(has_this));
            for (parameter, (argument, (_, label))) in
                (0..=u8::MAX).zip(arguments.iter_mut().zip(labels))
            {
                let value = label.typed(self.shadow.heap.value(argument.val));
                let role = Role::Supplied { parameter, invocation };
                let point = is_theory.then(|| self.data_point(plan, argument.val)).flatten();
                argument.node = point.or_else(|| self.shadow.journal.node(role, value, []));
            }
        }
        self.rows.invocations = self.rows.invocations.saturating_add(is_test.into());
    }

    /// Where a field that no traced code wrote came from, if from a row.
    pub(super) fn injected(&self, owner: ObjectId, val: JvmValue) -> Provenance {
        let row = self.rows.injected.get(&owner)?;
        row.iter().find(|cell| self.shadow.heap.key(cell.val) == self.shadow.heap.key(val))?.node
    }

    /// A theory takes each argument from a static field, or from what a method returned.
    fn data_point(&mut self, plan: &MethodPlan<'p>, val: JvmValue) -> Provenance {
        let mut points = self.static_fields(plan);
        for field in points.clone() {
            points.extend(self.shadow.members(field).items);
        }
        points.extend(&self.rows.unused);
        let heap = &self.shadow.heap;
        points.into_iter().find(|point| heap.key(point.val) == heap.key(val))?.node
    }

    /// What the static fields of a method's class hold, in the order of their declarations.
    fn static_fields(&self, plan: &MethodPlan<'p>) -> Vec<ShadowValue> {
        let id = |name| self.shadow.journal.symbols.find(&format!("{}.{name}", plan.class.name));
        plan.class
            .fields
            .iter()
            .filter_map(|field| self.statics.get(&id(&field.name)?))
            .copied()
            .collect()
    }

    fn inject(&mut self, plan: &MethodPlan<'p>, built: Option<ShadowValue>) {
        let has_fields =
            || plan.class.pool.texts().any(|it| it.ends_with("/Parameterized$Parameter;"));
        if let Some(instance) = built.and_then(ShadowValue::object).filter(|_| has_fields())
            && let Some(row) = self.rows.unused.pop_front()
        {
            let cells = self.shadow.members(row).items;
            self.rows.injected.insert(instance, if cells.is_empty() { vec![row] } else { cells });
        }
    }

    fn take_row(&mut self, arguments: &[ShadowValue]) -> Option<Vec<ShadowValue>> {
        for index in 0..self.rows.unused.len().min(MAX_SEARCHED) {
            let row = self.rows.unused[index];
            let readings = [self.shadow.members(row).items, vec![row]];
            let key = |slot: &ShadowValue| self.shadow.heap.key(slot.val);
            // The framework may convert some cells, or add arguments of its own.
            let fits = |cells: &Vec<ShadowValue>| {
                cells.iter().zip(arguments).any(|(a, b)| key(a) == key(b))
            };
            if let Some(cells) = readings.into_iter().find(fits) {
                self.rows.unused.remove(index);
                return Some(cells);
            }
        }
        None
    }
}
