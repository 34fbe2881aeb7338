//! A failure as bytes, the same in a trace file and on the link from `Reporter.java`.

use crate::base::bytes::{ByteReader, Parsed, Put};
use crate::traces::trace::{Failure, StackFrame};

/// Twice as deep as the agent goes.
const MAX_DEPTH: usize = 32;

pub fn read(reader: &mut ByteReader<'_>) -> Parsed<Failure> {
    read_nested(reader, MAX_DEPTH)
}

fn read_nested(reader: &mut ByteReader<'_>, depth: usize) -> Parsed<Failure> {
    let depth = depth.checked_sub(1).ok_or_else(|| reader.damage("exceptions nest too deeply"))?;
    let frame = |reader: &mut ByteReader<'_>| {
        Ok(StackFrame {
            class: reader.text()?,
            method: reader.text()?,
            line: reader.count()? as u32,
        })
    };
    Ok(Failure {
        exception: reader.text()?,
        message: reader.text()?,
        stack: reader.list(frame)?,
        cause: reader.list(|reader| read_nested(reader, depth))?.pop().map(Box::new),
        suppressed: reader.list(|reader| read_nested(reader, depth))?,
    })
}

pub fn write(out: &mut Vec<u8>, failure: &Failure) {
    out.text(&failure.exception);
    out.text(&failure.message);
    out.unsigned(failure.stack.len());
    for frame in &failure.stack {
        out.text(&frame.class);
        out.text(&frame.method);
        out.unsigned(frame.line as usize);
    }
    out.unsigned(failure.cause.iter().len());
    failure.cause.iter().for_each(|cause| write(out, cause));
    out.unsigned(failure.suppressed.len());
    failure.suppressed.iter().for_each(|other| write(out, other));
}
