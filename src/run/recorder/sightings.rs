//! The places in frameworks at which a recording looks on. Their probes are in `Sightings.java`.

use super::confinement::gates::ProbeOperand::{Parameter, This};
use super::confinement::gates::{self, At, JdkGate, ProbeOperand};
use crate::lang::jvm::ClassFile;

const FIRST: &[ProbeOperand] = &[Parameter(0)];
const SETTER: &[ProbeOperand] = &[This, Parameter(0), Parameter(1)];
/// The agent knows a driver's classes by their names, in `Sightings.mayBeOfDriver`.
const DRIVER: &str = "";
const SPRING_MVC: &str = "org/springframework/web/servlet/DispatcherServlet;";
const WEBFLUX: &str =
    "org/springframework/web/reactive/result/method/annotation/RequestMappingHandlerAdapter;";

/// Their names with slashes, and with commas between them.
pub fn watched_classes() -> String {
    gates::gated_classes(&frameworks()).replace(';', "")
}

/// `None` for a class that stays as it is.
pub fn instrument(original: &[u8]) -> Option<Vec<u8>> {
    let class = ClassFile::parse(original).ok()?;
    let mut gates = frameworks();
    gates.retain(|it| it.class.strip_suffix(';') == Some(&class.name));
    if gates.is_empty() && class.pool.texts().any(|it| it == "java/sql/SQLException") {
        gates = jdbc();
    }
    let covered = class.methods.iter().filter(|it| gates.iter().any(|gate| gate.covers(it)));
    let covered: Vec<_> = covered.collect();
    // A static method of such a name is not the one that is meant, and has no `this`.
    if covered.is_empty() || covered.iter().any(|it| it.is_static) {
        return None;
    }
    gates::install(&gates, original).ok()
}

fn watch(
    class: &'static str,
    methods: &'static [&'static str],
    probe: &'static str,
    operands: &'static [ProbeOperand],
) -> JdkGate {
    JdkGate { class, methods, at: At::Entry, probe: ("jglean/Sightings", probe), operands }
}

fn jdbc() -> Vec<JdkGate> {
    let prepares = &["prepareStatement(Ljava/lang/String;", "prepareCall(Ljava/lang/String;"];
    let setters = &[
        "setBigDecimal(IL",
        "setByte(IB",
        "setDate(IL",
        "setDouble(ID",
        "setFloat(IF",
        "setInt(II",
        "setLong(IJ",
        "setNString(IL",
        "setObject(IL",
        "setShort(IS",
        "setString(IL",
        "setTime(IL",
        "setTimestamp(IL",
    ];
    let of_prepared =
        &["addBatch()", "execute()", "executeLargeUpdate()", "executeQuery()", "executeUpdate()"];
    let of_text = &[
        "addBatch(Ljava/lang/String;",
        "execute(Ljava/lang/String;",
        "executeQuery(Ljava/lang/String;",
        "executeUpdate(Ljava/lang/String;",
    ];
    vec![
        JdkGate { at: At::Returned, ..watch(DRIVER, prepares, "prepared", FIRST) },
        watch(DRIVER, setters, "set", SETTER),
        watch(DRIVER, &["setBoolean(IZ"], "setBoolean", SETTER),
        watch(DRIVER, &["setNull(II"], "setNull", &[This, Parameter(0)]),
        watch(DRIVER, of_prepared, "executed", &[This]),
        watch(DRIVER, of_text, "ran", FIRST),
    ]
}

fn frameworks() -> Vec<JdkGate> {
    let validator = "org/hibernate/validator/internal/engine/ValidatorImpl;";
    let validates = &["validate(L", "validateProperty(L", "validateParameters(L"];
    let handler =
        "org/springframework/web/servlet/mvc/method/annotation/ServletInvocableHandlerMethod;";
    let security = "org/springframework/security/web/access/ExceptionTranslationFilter;";
    let denial = "org/springframework/security/web/access/AccessDeniedHandlerImpl;";
    let status = "org/springframework/web/server/handler/ResponseStatusExceptionHandler;";
    let jersey = "org/glassfish/jersey/server/ServerRuntime$Responder;";
    let after_exchange = &["handleException(Lorg/springframework/web/server/ServerWebExchange;L"];
    vec![
        JdkGate { at: At::Returned, ..watch(validator, validates, "validated", FIRST) },
        watch(SPRING_MVC, &["doDispatch"], "requested", FIRST),
        watch(
            "org/springframework/security/web/FilterChainProxy;",
            &["doFilter"],
            "requested",
            FIRST,
        ),
        watch(handler, &["invokeAndHandle"], "dispatched", &[This]),
        watch(SPRING_MVC, &["processHandlerException"], "handled", &[Parameter(3)]),
        watch(security, &["handleSpringSecurityException"], "handled", &[Parameter(3)]),
        watch(denial, &["handle"], "handled", &[Parameter(2)]),
        watch(WEBFLUX, &["handleException(Ljava/lang/Throwable;"], "handled", FIRST),
        watch(WEBFLUX, after_exchange, "handled", &[Parameter(1)]),
        watch(status, &["handle"], "handled", &[Parameter(1)]),
        watch(jersey, &["mapException"], "handled", FIRST),
    ]
}
