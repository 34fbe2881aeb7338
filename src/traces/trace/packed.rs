//! Compact storage for what a long run has millions of. Each entry keeps handles into small pools.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::rows::PackedRows;
use super::{Access, Location, NodeId, Symbol, Value};

/// How many recent items a pool remembers.
const REMEMBERED: usize = 1 << 12;
/// Whole numbers from 0 to below this are their own handles.
const SMALL: u32 = 1 << 30;

/// Items by handle. One that was added lately is shared, which costs less than finding every twin.
pub struct Pool<T> {
    items: Vec<T>,
    recent: Vec<u32>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), recent: vec![0; REMEMBERED] }
    }
}

impl<T: Copy> Pool<T> {
    pub fn add(&mut self, item: T) -> u32
    where
        T: Hash + Eq,
    {
        self.add_by(item, |it| it)
    }

    #[inline]
    fn add_by<K: Hash + Eq>(&mut self, item: T, key: impl Fn(T) -> K) -> u32 {
        let handle = &mut self.recent[FxBuildHasher.hash_one(key(item)) as usize % REMEMBERED];
        if self.items.get(*handle as usize).is_none_or(|&known| key(known) != key(item)) {
            *handle = self.items.len() as u32;
            self.items.push(item);
        }
        *handle
    }

    #[inline]
    pub fn get(&self, handle: u32) -> T {
        self.items[handle as usize]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..])
    }
}

/// The low two bits of a handle say where its value is. A `Value` takes twice the room of a number.
#[derive(Default)]
pub struct PackedValues {
    numbers: Pool<u64>,
    others: Pool<Value>,
}

impl PackedValues {
    #[inline]
    pub fn pack(&mut self, value: Value) -> u32 {
        match value {
            Value::Int(number) if (0..SMALL.into()).contains(&number) => (number as u32) << 2,
            Value::Int(number) => self.numbers.add(number as u64) << 2 | 1,
            Value::Double(number) => self.numbers.add(number.to_bits()) << 2 | 2,
            _ => self.others.add_by(value, bits) << 2 | 3,
        }
    }

    #[inline]
    pub fn unpack(&self, handle: u32) -> Value {
        match (handle >> 2, handle & 3) {
            (number, 0) => Value::Int(number.into()),
            (index, 1) => Value::Int(self.numbers.get(index) as i64),
            (index, 2) => Value::Double(f64::from_bits(self.numbers.get(index))),
            (index, _) => self.others.get(index),
        }
    }

    pub fn bytes(&self) -> usize {
        self.numbers.bytes() + self.others.bytes()
    }
}

pub fn pack_node(node: Option<NodeId>) -> u32 {
    node.map_or(0, |it| it.index() as u32 + 1)
}

#[inline]
pub fn unpack_node(packed: u32) -> Option<NodeId> {
    packed.checked_sub(1).map(|index| NodeId::new(index as usize))
}

/// Unlike `==`, this tells 0.0 from -0.0 and finds a NaN again.
fn bits(value: Value) -> (u8, u64, Option<Symbol>) {
    match value {
        Value::Unknown => (0, 0, None),
        Value::Null => (1, 0, None),
        Value::Bool(truth) => (2, truth.into(), None),
        Value::Char(unit) => (3, unit.into(), None),
        Value::Int(number) => (4, number as u64, None),
        Value::Float(number) => (5, number.to_bits().into(), None),
        Value::Double(number) => (6, number.to_bits(), None),
        Value::Text(text) => (7, 0, Some(text)),
        Value::Object(text, id) => (8, id.map_or(u64::MAX, |it| it.index() as u64), Some(text)),
    }
}

/// All reads and writes of a run.
#[derive(Default)]
pub struct Accesses {
    /// The handles of a variable and of a value, and the node.
    entries: PackedRows<3>,
    variables: Pool<(Location, Symbol, Symbol)>,
    values: PackedValues,
}

impl Accesses {
    pub fn push(&mut self, Access { location, name, type_name, value, node }: Access) {
        self.entries.push([
            self.variables.add((location, name, type_name)),
            self.values.pack(value),
            pack_node(node),
        ]);
    }

    #[inline]
    pub fn get(&self, index: u32) -> Access {
        let [variable, value, node] = [0, 1, 2].map(|at| self.entries.get(index as usize, at));
        let (location, name, type_name) = self.variables.get(variable);
        Access {
            location,
            name,
            type_name,
            value: self.values.unpack(value),
            node: unpack_node(node),
        }
    }

    pub fn range(&self, indexes: Range<u32>) -> impl DoubleEndedIterator<Item = Access> + Clone {
        indexes.map(|index| self.get(index))
    }

    pub fn count(&self) -> usize {
        self.entries.count()
    }

    pub fn bytes(&self) -> usize {
        self.entries.bytes() + self.variables.bytes() + self.values.bytes()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn values_come_back_bit_for_bit(numbers in prop::collection::vec((any::<i64>(), 0..64), 0..200)) {
            let kinds = |number: i64| [Value::Int(number), Value::Double(f64::from_bits(number as u64)), Value::Double(-0.0), Value::Double(0.0), Value::Char(number as u16)];
            let values: Vec<Value> = numbers.iter().flat_map(|(number, shift)| kinds(number >> shift)).collect();
            let mut pool = PackedValues::default();
            let handles: Vec<u32> = values.iter().map(|&it| pool.pack(it)).collect();
            for (value, handle) in values.into_iter().zip(handles) {
                prop_assert_eq!(bits(pool.unpack(handle)), bits(value));
            }
        }
    }
}
