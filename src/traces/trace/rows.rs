//! A table of numbers that takes a few bits for each, where neighbours are close to one another.

/// The rows of one block.
const BLOCK: usize = 128;

/// Nodes and accesses that follow one another name nearby steps, nodes and edges. So a full block
/// keeps the least number of each column, and for each row only what it adds to that.
#[derive(Default)]
pub struct PackedRows<const N: usize> {
    blocks: Vec<PackedBlock<N>>,
    bits: Vec<u8>,
    /// The newest rows, which can still change.
    open: Vec<[u32; N]>,
}

struct PackedBlock<const N: usize> {
    first_bit: usize,
    row_bits: u8,
    least: [u32; N],
    /// Where each column starts in a row, and how many bits it takes.
    columns: [(u8, u8); N],
}

impl<const N: usize> PackedRows<N> {
    #[inline]
    pub fn push(&mut self, row: [u32; N]) {
        if self.open.len() == BLOCK {
            self.pack();
        }
        self.open.push(row);
    }

    pub fn last_mut(&mut self) -> Option<&mut [u32; N]> {
        self.open.last_mut()
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> u32 {
        let Some(block) = self.blocks.get(row / BLOCK) else {
            return self.open[row - self.blocks.len() * BLOCK][column];
        };
        let (start, width) = block.columns[column];
        let bit = block.first_bit + row % BLOCK * usize::from(block.row_bits) + usize::from(start);
        let word = self.bits[bit / 8..].first_chunk().expect("a block ends in padding");
        block.least[column] + (u64::from_le_bytes(*word) >> (bit % 8) & ((1 << width) - 1)) as u32
    }

    pub fn count(&self) -> usize {
        self.blocks.len() * BLOCK + self.open.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.blocks[..]) + self.bits.len()
    }

    fn pack(&mut self) {
        let (mut least, mut most) = ([u32::MAX; N], [0; N]);
        for row in &self.open {
            least = std::array::from_fn(|at| least[at].min(row[at]));
            most = std::array::from_fn(|at| most[at].max(row[at]));
        }
        let (mut columns, mut row_bits) = ([(0, 0); N], 0);
        for at in 0..N {
            let width = (u32::BITS - (most[at] - least[at]).leading_zeros()) as u8;
            columns[at] = (row_bits, width);
            row_bits += width;
        }
        self.blocks.push(PackedBlock { first_bit: self.bits.len() * 8, row_bits, least, columns });
        let (mut pending, mut count) = (0u64, 0);
        for row in self.open.drain(..) {
            for at in 0..N {
                pending |= u64::from(row[at] - least[at]) << count;
                count += columns[at].1;
                if count >= 32 {
                    self.bits.extend_from_slice(&(pending as u32).to_le_bytes());
                    (pending, count) = (pending >> 32, count - 32);
                }
            }
        }
        // The rows fill whole words. The padding lets `get` read eight bytes at any of them.
        self.bits.extend_from_slice(&[0; 8]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_back_at_every_width() {
        for shift in 0..32 {
            let row = |at: u32| [7, at.wrapping_mul(0x9e37_79b9) >> shift, u32::MAX - at];
            let mut rows = PackedRows::default();
            (0..300).for_each(|at| rows.push(row(at)));
            assert_eq!(rows.count(), 300);
            for at in 0..300 {
                assert_eq!([0, 1, 2].map(|column| rows.get(at as usize, column)), row(at));
            }
        }
    }
}
