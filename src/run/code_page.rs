//! Java on Windows reads its arguments, and writes its output, in the system's code page.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

/// A line that is not UTF-8 is in the code page. One build may print both kinds.
pub fn decode(output: &[u8]) -> String {
    decode_in(system::code_page(), output)
}

fn decode_in(code_page: &'static Encoding, output: &[u8]) -> String {
    let decode_line = |line| match str::from_utf8(line) {
        Ok(text) => Cow::from(text),
        Err(_) => code_page.decode_without_bom_handling(line).0,
    };
    output.split_inclusive(|&byte| byte == b'\n').map(decode_line).collect()
}

pub fn is_spellable(text: &OsStr) -> bool {
    text.to_str().is_none_or(|it| !system::code_page().encode(it).2)
}

/// What Java prints for a text.
pub fn as_printed(text: &str) -> String {
    text.replace(|letter: char| !is_spellable(letter.to_string().as_ref()), "?")
}

/// A path, a list of paths, or an option that ends in one, as Java can read it. A folder that the
/// code page cannot spell, such as a Russian user's on an English system, goes by its short name.
pub fn spellable(argument: impl AsRef<OsStr>) -> OsString {
    let argument = argument.as_ref();
    if is_spellable(argument) {
        return argument.into();
    }
    let respell = |part: &str| {
        let drive = part.find(":\\")?.checked_sub(1)?;
        let (before, path) = part.split_at_checked(drive)?;
        // The names below the last such folder stay, as libraries are known by theirs.
        let mut folders = Path::new(path).ancestors();
        let last = folders.find(|it| it.file_name().is_some_and(|name| !is_spellable(name)))?;
        let after = &path[last.as_os_str().len()..];
        Some(format!("{before}{}{after}", system::short_name(last)?.display()))
    };
    let text = argument.to_string_lossy();
    let parts = text.split(';').map(|part| respell(part).unwrap_or(part.into()));
    Vec::from_iter(parts).join(";").into()
}

#[cfg(windows)]
mod system {
    use std::os::windows::ffi::{OsStrExt, OsStringExt};

    use windows_sys::Win32::Globalization::GetACP;
    use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

    use super::*;

    /// The longest path that Windows has.
    const ROOM: u32 = 1 << 15;

    pub fn code_page() -> &'static Encoding {
        // SAFETY: it takes nothing, and only reads a setting.
        let number = unsafe { GetACP() };
        u16::try_from(number).ok().and_then(codepage::to_encoding).unwrap_or(encoding_rs::UTF_8)
    }

    /// `None` if there is no such file.
    pub fn short_name(path: &Path) -> Option<PathBuf> {
        let long = Vec::from_iter(path.as_os_str().encode_wide().chain([0]));
        let mut short = vec![0; ROOM as usize];
        // SAFETY: `long` ends in a zero, and `short` has the room that is stated.
        let length = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), ROOM) };
        let short = short.get(..length as usize).filter(|it| !it.is_empty())?;
        Some(OsString::from_wide(short).into())
    }
}

#[cfg(not(windows))]
mod system {
    use super::*;

    pub fn code_page() -> &'static Encoding {
        encoding_rs::UTF_8
    }

    pub fn short_name(_: &Path) -> Option<PathBuf> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_read_in_its_own_encoding() {
        let output = ["Да\r\n".as_bytes(), b"\xcd\xe5\xf2"].concat();
        assert_eq!(decode_in(encoding_rs::WINDOWS_1251, &output), "Да\r\nНет");
    }
}
