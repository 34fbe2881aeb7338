//! Streams, optionals and `forEach`: building pipelines, and reading what comes out of them.

use super::collections::Elements;
use super::pipeline::{Pipeline, Stage, StageKind};
use super::sequence::Sequence;
use super::{CallSummary, Model, PendingCall, ShadowState};
use crate::traces::replay::heap::Key;
use crate::traces::replay::value::{JvmValue, ShadowValue};
use crate::traces::trace::ObjectKind;

#[derive(Clone, Default)]
pub struct StreamModel {
    pub source: Elements,
    pub stages: Vec<Stage>,
    is_parallel: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Stream,
    Optional,
    Collection,
}

impl Family {
    fn runs_stage_at_once(self, method: &str) -> bool {
        match self {
            Self::Stream => false,
            Self::Optional => stage_kind(method).is_some(),
            Self::Collection => matches!(method, "forEach" | "removeIf" | "replaceAll"),
        }
    }
}

fn stage_kind(method: &str) -> Option<StageKind> {
    Some(match method {
        "filter" | "takeWhile" | "anyMatch" | "allMatch" | "noneMatch" | "removeIf" => {
            StageKind::Filter
        }
        "peek" | "forEach" | "forEachOrdered" | "ifPresent" | "ifPresentOrElse" => StageKind::Visit,
        "sorted" | "min" | "max" => StageKind::Sort,
        "distinct" | "dropWhile" => StageKind::Thin,
        "replaceAll" => StageKind::Map,
        "limit" => StageKind::Limit,
        "skip" => StageKind::Skip,
        _ if method.starts_with("flatMap") => StageKind::FlatMap,
        _ if method == "map" || method.starts_with("mapTo") => StageKind::Map,
        _ => return None,
    })
}

fn stage(call: &PendingCall<'_>) -> Option<Stage> {
    let argument = call.parameters().first().copied().unwrap_or_default();
    Some(Stage { kind: stage_kind(call.member.name)?, argument })
}

fn returns_stream(call: &PendingCall<'_>) -> bool {
    call.signature.result.starts_with("Ljava/util/stream/")
        && call.signature.result.ends_with("Stream;")
}

impl<'p> ShadowState<'p> {
    /// Opens a pipeline if this call makes elements flow.
    pub(super) fn start_pipeline(&mut self, call: &mut PendingCall<'p>) {
        let mut stream = match self.family(call).filter(|_| call.has_receiver) {
            Some(Family::Stream) if !returns_stream(call) && call.member.name != "close" => {
                self.take_stream(call.receiver())
            }
            Some(family) if family.runs_stage_at_once(call.member.name) => {
                StreamModel { source: self.members(call.receiver()), ..StreamModel::default() }
            }
            _ => return,
        };
        stream.stages.extend(stage(call));
        if let Some(Model::Collector(collector)) =
            call.parameters().first().map(|it| self.heap.model(it.val))
        {
            stream.stages.extend(&collector.stages);
        }
        call.pipeline = Some(self.open_pipeline(stream.source, &stream.stages, stream.is_parallel));
    }

    pub(super) fn stream_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> CallSummary {
        let family = self.family(call);
        if let Some(pipeline) = call.pipeline.and_then(|id| self.pipelines.remove(&id)) {
            let mut sources = self.terminate(call, pipeline, result)?;
            sources.push(call.receiver().node);
            return Some(sources);
        }
        if returns_stream(call) {
            let stream = self.next_stream(call, family, result)?;
            self.heap.set_model(result, Model::Stream(Box::new(stream)));
            return Some(vec![call.receiver().node]);
        }
        family.filter(|family| *family == Family::Optional)?;
        self.optional_call(call, result)
    }

    fn family(&self, call: &PendingCall<'p>) -> Option<Family> {
        let owner = call.member.owner;
        let kind = self.heap.kind(call.receiver().val);
        if owner.starts_with("java/util/stream/") && owner.ends_with("Stream") {
            Some(Family::Stream)
        } else if owner.starts_with("java/util/Optional") {
            Some(Family::Optional)
        } else {
            let is_collection = matches!(
                kind,
                ObjectKind::List | ObjectKind::Set | ObjectKind::Collection | ObjectKind::Map
            );
            // The project's own collections call their own iterators.
            (is_collection && !self.calls_back(call.receiver().val)).then_some(Family::Collection)
        }
    }

    /// Takes the model out, since a stream is used only once. Without a model, the elements depend
    /// on whatever the reference does.
    fn take_stream(&mut self, stream: ShadowValue) -> StreamModel {
        let model = stream.object().map(|id| std::mem::take(&mut self.heap.parts_mut(id).model));
        match model {
            Some(Model::Stream(stream)) => *stream,
            _ => StreamModel { source: self.members(stream), ..StreamModel::default() },
        }
    }

    fn next_stream(
        &mut self,
        call: &PendingCall<'p>,
        family: Option<Family>,
        result: JvmValue,
    ) -> Option<StreamModel> {
        let name = call.member.name;
        let source = match (name, &call.arguments[..], family) {
            (_, _, Some(Family::Stream)) if call.has_receiver => {
                let mut stream = self.take_stream(call.receiver());
                stream.is_parallel |= name == "parallel";
                let unknown = call.parameters().first().filter(|_| name != "onClose");
                let unknown = unknown.map(|&argument| Stage { kind: StageKind::Thin, argument });
                stream.stages.extend(stage(call).or(unknown));
                return Some(stream);
            }
            ("of" | "empty", _, Some(Family::Stream)) => self.listed(call, result),
            ("concat", &[first, second], Some(Family::Stream)) => {
                self.concatenate(first, second)?
            }
            ("stream" | "parallelStream", &[source], _)
                if family.is_some() || !call.has_receiver =>
            {
                self.members(source)
            }
            _ => return None,
        };
        Some(StreamModel { source, stages: Vec::new(), is_parallel: name == "parallelStream" })
    }

    /// Only streams without stages are joined element by element.
    fn concatenate(&mut self, first: ShadowValue, second: ShadowValue) -> Option<Elements> {
        let is_plain = |it: ShadowValue| self.stages_of(it.val).is_some_and(<[Stage]>::is_empty);
        if !(is_plain(first) && is_plain(second)) {
            return None;
        }
        let (first, second) = (self.members(first), self.members(second));
        Some(Elements {
            items: [first.items, second.items].concat(),
            base: self.journal.merge([first.base, second.base]),
            shape: self.journal.merge([first.shape, second.shape]),
            is_ordered: first.is_ordered && second.is_ordered,
        })
    }

    pub(super) fn stages_of(&self, stream: JvmValue) -> Option<&[Stage]> {
        if let Model::Stream(stream) = self.heap.model(stream) {
            Some(&stream.stages)
        } else {
            None
        }
    }

    fn terminate(
        &mut self,
        call: &PendingCall<'p>,
        pipeline: Pipeline,
        result: JvmValue,
    ) -> CallSummary {
        let shape = pipeline.shape;
        match (call.member.name, self.family(call)?) {
            ("count" | "anyMatch" | "allMatch" | "noneMatch", _) => {
                return Some(vec![shape, pipeline.order.filter(|_| pipeline.is_vague)]);
            }
            ("removeIf", _) if pipeline.is_vague => return None,
            ("removeIf", _) => {
                self.remove_all(call, &pipeline)?;
                return Some(vec![shape]);
            }
            ("replaceAll", _) => self.replace_all(call.receiver(), &pipeline)?,
            _ if call.signature.result == "V" => {}
            ("collect", _) if call.parameters().len() == 1 => {
                return self.collect(call, pipeline, result);
            }
            ("toList", _) => {
                let members = self.output(&pipeline);
                self.fill_collection(result, false, members);
            }
            ("toArray", _) => {
                let members = self.output(&pipeline);
                self.set_elements(result, &members);
                return Some(vec![members.base]);
            }
            (name @ ("findFirst" | "findAny" | "min" | "max"), _) | (name, Family::Optional) => {
                let optional = self.one_of(pipeline, name);
                return self.make_optional(result, optional);
            }
            _ => {
                let mut sources = self.fold(&pipeline.output);
                sources.extend([shape, pipeline.base, pipeline.order]);
                sources.extend(self.inputs(call));
                return Some(sources);
            }
        }
        Some(Vec::new())
    }

    /// The candidates for the optional that this method makes of a pipeline.
    fn one_of(&mut self, mut pipeline: Pipeline, method: &str) -> Elements {
        if pipeline.is_ordered && method.starts_with("find") {
            pipeline.output.truncate(1);
        }
        let mut optional = self.output(&pipeline);
        // Whether a mapped value is there depends on whether it is null.
        if method == "map" {
            self.journal.extend(&mut optional.shape, optional.items.iter().map(|item| item.node));
        }
        optional
    }

    /// Removes what the predicate of `removeIf` accepted. The rest depends on all its results.
    fn remove_all(&mut self, call: &PendingCall<'p>, pipeline: &Pipeline) -> Option<()> {
        let collection = call.receiver();
        for element in &pipeline.output {
            self.remove_member(collection.object()?, element.slot, element.gate);
        }
        self.skip_change(collection.val, call.member, Key::Unknown, pipeline.shape)
    }

    fn replace_all(&mut self, collection: ShadowValue, pipeline: &Pipeline) -> Option<()> {
        let (id, _) = self.collection(collection.object()?);
        let Elements { items, base, .. } = self.output(pipeline);
        if let Model::Sequence(list) = &mut self.heap.parts_mut(id).model {
            (list.items, list.order) = (items.into(), base);
        } else {
            // Which of a map's keys got which value is not followed.
            let values = self.fold(&pipeline.output);
            self.journal.extend(&mut self.heap.parts_mut(id).state, values);
        }
        Some(())
    }

    fn optional_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> CallSummary {
        let name = call.member.name;
        if !call.has_receiver {
            let mut optional = self.listed(call, result);
            if name == "ofNullable" {
                optional.shape = call.argument_or_receiver().node;
            }
            return self.make_optional(result, optional);
        }
        let Elements { items, base, shape, is_ordered } = self.members(call.receiver());
        match name {
            "isPresent" | "isEmpty" => Some(vec![shape]),
            _ if name.starts_with("get") || name.starts_with("orElse") => {
                let mut held = Sequence { items: items.into(), shape, order: base, is_ordered };
                let (found, mut sources) = self.pick(&mut held, 0, result);
                let default =
                    call.parameters().first().filter(|it| self.heap.may_be(it.val, result));
                if let Some(default) = default.filter(|_| found.is_none()) {
                    sources.push(default.node);
                    self.returned_element = default.node;
                }
                Some(sources.into_iter().chain(call.callback_results()).chain([shape]).collect())
            }
            _ => None,
        }
    }

    /// Empty optionals are all one object, so their reference alone says why they are empty.
    fn make_optional(&mut self, optional: JvmValue, mut members: Elements) -> CallSummary {
        members.items.retain(|item| item.val != JvmValue::Null);
        if members.items.is_empty() {
            self.heap.set_model(optional, Model::None);
            return Some(vec![members.shape, members.base]);
        }
        let shape = members.shape.take();
        self.heap.set_model(optional, Model::Optional(Box::new(members)));
        Some(vec![shape])
    }
}
