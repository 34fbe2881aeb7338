//! Watches, hovers and conditions: names, fields, indexes, operators and a few methods.
//!
//! No code can run in a recording, so other calls are refused.

use anyhow::{Context, Result, bail, ensure};

use super::operand::{Computed, Operand};
use super::watch::{Watch, cannot_call};
use super::{Debugger, FrameAt, Variable};
use crate::lang::java::{self, LiteralValue};
use crate::traces::trace::{CollectionItem, ObjectId, ObjectKind, StepId, Value, VariableKey};

pub enum Evaluated {
    Held(Variable),
    Computed(Computed),
}

impl Debugger {
    pub fn holds(&self, condition: &Watch, frame: FrameAt) -> Result<bool> {
        match self.compute(condition, frame)?.value {
            Computed::Truth(truth) => Ok(truth),
            _ => bail!("the condition is no boolean"),
        }
    }

    pub fn evaluate(&self, watch: &Watch, frame: FrameAt) -> Result<Evaluated> {
        Ok(match watch {
            Watch::Constant(value) => Evaluated::Computed(value.clone()),
            Watch::Name(name) => Evaluated::Held(
                self.look_up(name, frame).with_context(|| format!("there is no {name} here"))?,
            ),
            Watch::Field(owner, name) => self.field(owner, name, frame)?,
            Watch::Index(operands) => self.index(&operands[0], &operands[1], frame)?,
            Watch::Call(name, operands) => self.call(name, operands, frame)?,
            Watch::Binary(operator, operands) => {
                Evaluated::Computed(self.binary(operator, operands, frame)?)
            }
        })
    }

    /// Nearer scopes come first.
    fn look_up(&self, name: &str, frame: FrameAt) -> Option<Variable> {
        let find = |all: Vec<Variable>| all.into_iter().rfind(|it| it.name == name);
        if let Some(local) = find(self.locals(frame)) {
            return Some(local);
        }
        let mut owner = self.run.state_at(frame.now).this(frame.step);
        let innermost = self.run.class_of(frame.step);
        for class in std::iter::successors(Some(innermost), |it| Some(it.rsplit_once('$')?.0)) {
            let fields = owner.map(|id| self.fields_of(class, id, frame.now)).unwrap_or_default();
            owner = fields
                .iter()
                .rfind(|it| it.name.starts_with("this$"))
                .and_then(|it| it.value.object());
            let statics = || find(self.statics(self.run.trace.symbols.find(class)?, frame.now));
            if let Some(found) = find(fields).or_else(statics) {
                return Some(found);
            }
        }
        find(self.read_by_line(frame))
    }

    /// The fields of an object that a class declares or inherits. A subclass may hide them.
    fn fields_of(&self, class: &str, object: ObjectId, now: StepId) -> Vec<Variable> {
        let trace = &self.run.trace;
        let lineage: Vec<_> = trace.lineage(trace.symbols.find(class)).map(|it| it.0).collect();
        let mut fields = self.fields(object, now);
        fields.retain(|it| matches!(it.key, Some(VariableKey::Field(_, Some(class), _)) if lineage.contains(&class)));
        fields
    }

    fn field(&self, owner: &Watch, name: &str, frame: FrameAt) -> Result<Evaluated> {
        if let (Watch::Name(class), "this") = (owner, name) {
            let outer = self.outer_this(class, frame);
            return outer
                .map(Evaluated::Held)
                .with_context(|| format!("there is no {class}.this here"));
        }
        if let Watch::Name(class) = owner
            && self.look_up(class, frame).is_none()
        {
            return self.static_field(class, name, frame.now);
        }
        let owner = self.object(owner, frame)?;
        if name == "length" && self.kind(owner.value) == ObjectKind::Array {
            return Ok(number(self.length(owner.value, frame.now).unwrap_or_default()));
        }
        let find = |all: Vec<Variable>| all.into_iter().rfind(|it| it.name == name);
        let field = owner.value.object().and_then(|id| {
            find(self.fields_of(&owner.type_name, id, frame.now))
                .or_else(|| find(self.fields(id, frame.now)))
        });
        field
            .map(Evaluated::Held)
            .with_context(|| format!("{} has no recorded field {name}", owner.name))
    }

    /// The object around this one whose class has a simple name.
    fn outer_this(&self, name: &str, frame: FrameAt) -> Option<Variable> {
        let mut this = self.look_up("this", frame)?;
        let mut class = self.run.class_of(frame.step);
        while class.rsplit(['.', '$']).next() != Some(name) {
            let fields = self.fields_of(class, this.value.object()?, frame.now);
            this = fields.into_iter().rfind(|it| it.name.starts_with("this$"))?;
            class = class.rsplit_once('$')?.0;
        }
        Some(this)
    }

    /// What a method returns, if all that it does is to return a field, as a record's accessor does.
    fn getter(&self, owner: Value, method: &str, now: StepId) -> Option<Variable> {
        let (trace, id) = (&self.run.trace, owner.object()?);
        let method = trace.symbols.find(method)?;
        let mut lineage = trace.lineage(trace.objects[id].class);
        let (class, field) =
            lineage.find_map(|(class, it)| Some((class, *it.getters.get(&method)?)))?;
        let field = &trace.symbols[field?];
        self.fields_of(&trace.symbols[class], id, now).into_iter().rfind(|it| it.name == field)
    }

    fn static_field(&self, class: &str, name: &str, now: StepId) -> Result<Evaluated> {
        if let Some(limit) = java::jdk_constant(&format!("{class}.{name}")) {
            return Ok(Evaluated::Computed(Computed::Literal(limit)));
        }
        let trace = &self.run.trace;
        let named = trace
            .classes
            .keys()
            .filter(|&&it| trace.symbols[it].rsplit(['.', '$']).next() == Some(class));
        let mut found =
            named.filter_map(|&it| self.statics(it, now).into_iter().rfind(|it| it.name == name));
        let only = found.next().with_context(|| format!("there is no {class}.{name} here"))?;
        ensure!(found.next().is_none(), "several classes are named {class}");
        Ok(Evaluated::Held(only))
    }

    /// A variable that can be looked into.
    fn object(&self, watch: &Watch, frame: FrameAt) -> Result<Variable> {
        let Evaluated::Held(variable) = self.evaluate(watch, frame)? else {
            bail!("a computed value has no parts")
        };
        ensure!(
            !matches!(variable.value, Value::Null | Value::Unknown),
            "{} is {}",
            variable.name,
            self.text(&variable, frame.now)
        );
        Ok(variable)
    }

    fn index(&self, owner: &Watch, index: &Watch, frame: FrameAt) -> Result<Evaluated> {
        let (owner, index) = (self.object(owner, frame)?, self.compute(index, frame)?);
        let known = owner.value.object().zip(self.length(owner.value, frame.now));
        let (id, length) =
            known.with_context(|| format!("the trace shows no elements of {}", owner.name))?;
        if self.kind(owner.value) == ObjectKind::Map {
            return self.value_under(id, &index, frame.now);
        }
        let at = match &index.value {
            Computed::Literal(number) => number.as_integer(),
            _ => None,
        };
        let at = at.context("an index must be an integer")?;
        let element =
            usize::try_from(at).ok().and_then(|at| self.elements(id, at..at + 1, frame.now).pop());
        let element = element
            .with_context(|| format!("{} has the length {length}, so no index {at}", owner.name))?;
        Ok(Evaluated::Held(Variable { name: format!("{}{}", owner.name, element.name), ..element }))
    }

    fn value_under(&self, map: ObjectId, key: &Operand, now: StepId) -> Result<Evaluated> {
        if let Computed::Reference(Value::Object(_, id)) = key.value {
            // The key may also have changed since it was put in.
            ensure!(
                id.is_some_and(|it| self.equals_only_itself(it)),
                "only the key's own equals and hashCode could tell"
            );
        }
        let is_key = |item: &&CollectionItem| {
            let own = self.operand(&self.element(item.key, item.key_class));
            own.is_ok_and(|it| it.equals(key))
        };
        let collections = self.run.state_at(now).collections();
        let entry = collections.with_items(map, now, |items| items.iter().find(is_key).copied());
        Ok(match entry.flatten() {
            Some(entry) => Evaluated::Held(self.item(ObjectKind::Map, entry, 0)),
            None => Evaluated::Computed(Computed::Null),
        })
    }

    fn equals_only_itself(&self, id: ObjectId) -> bool {
        let (trace, object) = (&self.run.trace, self.run.trace.objects[id]);
        let lineage = || trace.lineage(object.class).map(|it| it.1);
        let base = lineage().last().map_or(object.class, |top| top.superclass);
        let has_plain_base = base.is_some_and(|it| &trace.symbols[it] == "java.lang.Object");
        object.kind == ObjectKind::Array
            || has_plain_base && !lineage().any(|it| it.defines_equality)
    }

    fn call(&self, name: &str, operands: &[Watch], frame: FrameAt) -> Result<Evaluated> {
        let truth = |truth| Evaluated::Computed(Computed::Truth(truth));
        let given =
            operands.iter().map(|it| self.compute(it, frame)).collect::<Result<Vec<_>>>()?;
        let values: Vec<_> = given.iter().map(|it| it.value.clone()).collect();
        let length =
            |value| self.length(value, frame.now).context("the trace does not show its contents");
        use {Computed::Literal, LiteralValue::String as Text};
        Ok(match (name, &values[..]) {
            (_, [Computed::Null, ..]) => bail!("{name}() is called on null"),
            (_, &[Computed::Reference(owner)])
                if let Some(field) = self.getter(owner, name, frame.now) =>
            {
                Evaluated::Held(field)
            }
            ("get", [Computed::Reference(_), _]) => {
                self.index(&operands[0], &operands[1], frame)?
            }
            ("size", &[Computed::Reference(value)]) => number(length(value)?),
            ("isEmpty", &[Computed::Reference(value)]) => truth(length(value)? == 0),
            ("length", [Literal(Text(text))]) => number(text.len()),
            ("isEmpty", [Literal(Text(text))]) => truth(text.is_empty()),
            ("equals", [own, _]) if !matches!(own, Computed::Reference(Value::Object(..))) => {
                truth(given[0].equals(&given[1]))
            }
            ("startsWith", [Literal(Text(text)), Literal(Text(part))]) => {
                truth(text.starts_with(part))
            }
            ("endsWith", [Literal(Text(text)), Literal(Text(part))]) => truth(text.ends_with(part)),
            ("contains", [Literal(Text(text)), Literal(Text(part))]) => {
                truth(part.is_empty() || text.windows(part.len()).any(|it| it == &**part))
            }
            _ => bail!(cannot_call(name)),
        })
    }

    fn binary(
        &self,
        operator: &str,
        [left, right]: &[Watch; 2],
        frame: FrameAt,
    ) -> Result<Computed> {
        let left = self.compute(left, frame)?;
        if let ("&&", Computed::Truth(false)) | ("||", Computed::Truth(true)) =
            (operator, &left.value)
        {
            return Ok(left.value);
        }
        self.apply(operator, &left, &self.compute(right, frame)?)
    }

    fn compute(&self, watch: &Watch, frame: FrameAt) -> Result<Operand> {
        match self.evaluate(watch, frame)? {
            Evaluated::Computed(value) if matches!(watch, Watch::Constant(_)) => {
                Ok(Operand::constant(value))
            }
            Evaluated::Computed(value) => Ok(Operand::fresh(value)),
            Evaluated::Held(variable) => self.operand(&variable),
        }
    }

    pub fn computed_text(&self, value: &Computed, now: StepId) -> String {
        match value {
            Computed::Null => "null".into(),
            Computed::Truth(truth) => truth.to_string(),
            Computed::Literal(text @ (LiteralValue::String(_) | LiteralValue::Char(_))) => {
                text.to_source()
            }
            Computed::Literal(number) => number.to_string(),
            &Computed::Reference(value) => {
                self.text(&Variable { value, ..Variable::default() }, now)
            }
        }
    }
}

fn number(count: usize) -> Evaluated {
    Evaluated::Computed(Computed::Literal(LiteralValue::Int(count as i32)))
}
