//! Mocks and proxies: classes that a library makes while the test runs.

/// What Mockito, EasyMock, jMock and PowerMock put into the names of their classes.
const MOCK_MARKS: &[&str] = &["$MockitoMock$", "ByMockito", "$EasyMock", "JMock$"];

/// What code generators such as CGLIB put into the names of their classes.
const GENERATED_MARKS: &[&str] = &["$$"];

/// These tell a mock what to return.
pub const STUBBING_METHODS: &[&str] = &["thenReturn", "willReturn", "doReturn", "andReturn"];

pub fn is_mock(class: &str) -> bool {
    MOCK_MARKS.iter().any(|mark| class.contains(mark))
}

/// Whether a class was made at run time, and so has no source to point at.
pub fn is_generated(class: &str) -> bool {
    is_mock(class) || GENERATED_MARKS.iter().any(|mark| class.contains(mark))
}
