package jglean.search;

import java.util.ArrayList;
import java.util.List;

/** What a call gets without a parameter. A test sets it first, and takes it away afterwards. */
enum Ambient {
    INPUT(Code.Fact.SETS_INPUT) {
        @Override
        Class<?> type(Loader loader) {
            return String.class;
        }

        @Override
        void set(Object text, Loader loader) {
            StandardStreams.type((String) text);
        }

        @Override
        Code setting(Code text, Loader loader, Spelling spelling) {
            return Code.of("typeIn(", text, ");");
        }
    },

    REQUEST(Code.Fact.SETS_REQUEST) {
        /** Its package has changed from `javax` to `jakarta`. */
        @Override
        Class<?> type(Loader loader) {
            try {
                Class<?> attributes = loader.find(ATTRIBUTES);
                return attributes == null
                        ? null
                        : attributes.getMethod("getRequest").getReturnType();
            } catch (NoSuchMethodException | LinkageError noServlets) {
                return null;
            }
        }

        @Override
        void set(Object request, Loader loader) throws ReflectiveOperationException {
            Object attributes =
                    request == null
                            ? null
                            : loader.find(ATTRIBUTES)
                                    .getConstructor(type(loader))
                                    .newInstance(request);
            Class<?> parameter = loader.find(WEB + "RequestAttributes");
            loader.find(REQUEST_HOLDER)
                    .getMethod("setRequestAttributes", parameter)
                    .invoke(null, attributes);
        }

        @Override
        Code setting(Code request, Loader loader, Spelling spelling) {
            Code attributes =
                    Code.of("new ", spelling.name(loader.find(ATTRIBUTES)), "(", request, ")");
            return Code.of(
                    spelling.name(loader.find(REQUEST_HOLDER)),
                    ".setRequestAttributes(",
                    attributes,
                    ");");
        }
    },

    AUTHENTICATION(Code.Fact.SETS_AUTHENTICATION) {
        @Override
        Class<?> type(Loader loader) {
            return loader.find(SECURITY + "Authentication");
        }

        @Override
        void set(Object user, Loader loader) throws ReflectiveOperationException {
            Class<?> holder = loader.find(SECURITY_HOLDER);
            holder.getMethod("clearContext").invoke(null);
            if (user != null) {
                Object context = holder.getMethod("getContext").invoke(null);
                loader.find(SECURITY + "context.SecurityContext")
                        .getMethod("setAuthentication", type(loader))
                        .invoke(context, user);
            }
        }

        @Override
        Code setting(Code user, Loader loader, Spelling spelling) {
            return Code.of(
                    spelling.name(loader.find(SECURITY_HOLDER)),
                    ".getContext().setAuthentication(",
                    user,
                    ");");
        }
    };

    private static final String WEB = "org.springframework.web.context.request.";
    private static final String ATTRIBUTES = WEB + "ServletRequestAttributes";
    private static final String SECURITY = "org.springframework.security.core.";
    static final String REQUEST_HOLDER = WEB + "RequestContextHolder";
    static final String SECURITY_HOLDER = SECURITY + "context.SecurityContextHolder";

    /** It brings the method that cleans up into the class. */
    final Code.Fact fact;

    Ambient(Code.Fact fact) {
        this.fact = fact;
    }

    /** Those that the class under test may ask for. */
    static Ambient[] of(Target target) {
        List<Ambient> found = new ArrayList<>();
        for (Ambient each : values()) {
            boolean isAsked =
                    each == INPUT
                            ? target.constants.contains("java.lang.System.in")
                            : target.job.all("ambient").contains(each.name());
            if (isAsked && target.writesTests() && each.type(target.loader) != null) {
                found.add(each);
            }
        }
        return found.toArray(new Ambient[0]);
    }

    /** Null if the class path lacks it. */
    abstract Class<?> type(Loader loader);

    /** Null takes it away. */
    abstract void set(Object value, Loader loader) throws ReflectiveOperationException;

    abstract Code setting(Code value, Loader loader, Spelling spelling);
}
