//! A trace as Microbat recorded it, before its dependences have been inferred.

use std::num::NonZeroU32;
use std::ops::Deref;

use rustc_hash::FxHashMap;

use crate::traces::trace::{Access, LocalScope, Location, Object, ObjectId, Symbol, Trace, Value};

#[derive(Default)]
pub struct MicrobatTrace {
    /// Its flow is empty.
    pub trace: Trace,
    /// One for each access.
    pub(super) identities: Vec<Identity>,
    by_hash: FxHashMap<NonZeroU32, ObjectId>,
}

/// The objects that an access involves. Equal numbers mean the same object.
#[derive(Clone, Copy, Debug, Default)]
pub struct Identity {
    /// The object that was read or written.
    pub object: Option<NonZeroU32>,
    /// The object or array that holds the field or element.
    pub owner: Option<NonZeroU32>,
    /// An array's elements at that moment, as `Arrays.deepToString` prints them.
    pub elements: Option<Symbol>,
}

impl Deref for MicrobatTrace {
    type Target = Trace;

    fn deref(&self) -> &Trace {
        &self.trace
    }
}

impl MicrobatTrace {
    /// Adds an access, and enters the objects that it names in the object table.
    pub(super) fn add_access(&mut self, mut access: Access, identity: Identity) {
        if let Location::Field { object: owner, .. } | Location::Element { array: owner, .. } =
            &mut access.location
        {
            *owner = identity.owner.map(|hash| self.object(hash));
        }
        if let (Value::Object(text, _), Some(hash)) = (access.value, identity.object) {
            let id = self.object(hash);
            access.value = Value::Object(text, Some(id));
            self.trace.objects[id] =
                Object { class: Some(access.type_name), value: access.value, ..Object::default() };
        }
        self.trace.accesses.push(access);
        self.identities.push(identity);
    }

    fn object(&mut self, hash: NonZeroU32) -> ObjectId {
        *self.by_hash.entry(hash).or_insert_with(|| self.trace.objects.push(Object::default()))
    }

    /// Microbat stores no scopes, so each local that a method used counts for all of the method.
    pub(super) fn add_scopes(&mut self) {
        let trace = &mut self.trace;
        let mut is_seen = vec![false; trace.sites.len()];
        for step in
            trace.steps.iter().filter(|it| !std::mem::replace(&mut is_seen[it.site.index()], true))
        {
            let scopes = trace.scopes.entry(trace.sites[step.site].method_key()).or_default();
            for index in step.reads.clone().chain(step.writes.clone()) {
                let Access { location, name, type_name, .. } = trace.accesses.get(index);
                if location == Location::Local && scopes.iter().all(|scope| scope.name != name) {
                    scopes.push(LocalScope { name, type_name, instructions: 0..1 });
                }
            }
        }
    }
}
