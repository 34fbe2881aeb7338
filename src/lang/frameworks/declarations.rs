//! The annotations by which a program tells frameworks what to do. Names are simple.

/// Its text is a key in `${…}`.
pub const VALUE: &str = "Value";
pub const CONFIGURATION_PROPERTIES: &str = "ConfigurationProperties";

/// Whether objects of this class answer for an interface that has no code, as a repository does.
pub fn is_proxy(class: &str) -> bool {
    class.contains("$Proxy")
}

/// Whether an annotation says nothing about values: it wires objects, or speaks to a reader.
pub fn is_idle(annotation: &str) -> bool {
    const IDLE: [&str; 17] = [
        "Autowired",
        "Deprecated",
        "Generated",
        "Getter",
        "Inject",
        "NonNull",
        "Nullable",
        "Override",
        "Param",
        "PersistenceContext",
        "Qualifier",
        "Resource",
        "Schema",
        "Setter",
        "SuppressWarnings",
        "Transactional",
        "VisibleForTesting",
    ];
    IDLE.contains(&annotation)
}

/// Whether an annotation holds a query: that of Spring Data, of MyBatis or of Jdbi.
pub fn is_query(annotation: &str) -> bool {
    annotation.ends_with("Query")
        || matches!(annotation, "Select" | "Insert" | "Update" | "Delete" | "SqlUpdate")
}

/// Whether an annotation ties a class or a method to the path of a request.
pub fn is_route(annotation: &str) -> bool {
    let verb = annotation.strip_suffix("Mapping");
    matches!(verb, Some("Request" | "Get" | "Post" | "Put" | "Patch" | "Delete"))
}

/// Whether an annotation is one of the usual constraints of Bean Validation.
pub fn is_constraint(annotation: &str) -> bool {
    const STARTS: [&str; 16] = [
        "Assert", "Decimal", "Digits", "Email", "Future", "Length", "Max", "Min", "Negative",
        "Not", "Past", "Pattern", "Positive", "Range", "Size", "Valid",
    ];
    STARTS.iter().any(|start| annotation.starts_with(start))
}

/// Whether an annotation of JPA ties a field to a database, and so does nothing without one.
pub fn is_persistence(annotation: &str) -> bool {
    const STARTS: [&str; 9] = [
        "Column",
        "Enumerated",
        "GeneratedValue",
        "Id",
        "Join",
        "ManyTo",
        "OneTo",
        "OrderBy",
        "Temporal",
    ];
    STARTS.iter().any(|start| annotation.starts_with(start))
}
