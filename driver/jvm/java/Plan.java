package escapement;

import escapement.Cases.Refusal;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.*;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;

/** What JMH's annotations mean for one method, as the source of a plain class that both VMs run. */
final class Plan {
    /** The flags in a @Fork that change no object's size and no decision of the compiler. */
    private static final String HARMLESS_FLAGS =
        "-server|-X(ms|mx|mn|ss)\\d+[kKmMgG]?|-XX:[+-](AlwaysPreTouch|Use(G1|Parallel|Serial)GC|Unlock\\w+VMOptions)";

    private final Cases cases;
    private final Class<?> type;
    private final Method method;
    private final String name;
    private final List<Class<?>> states = new ArrayList<>(); // each after those that its own fixtures need
    private final Set<Class<?>> visiting = new HashSet<>();
    private final Map<String, List<String>> params = new TreeMap<>();
    private final Map<String, Class<?>> paramTypes = new HashMap<>();
    private final List<String> flags = new ArrayList<>();
    private final String call;

    Plan(Cases cases, Class<?> type, Method method, boolean isEntry) {
        this.cases = cases;
        this.type = type;
        this.method = method;
        name = type.getName().substring(type.getName().lastIndexOf('.') + 1).replace('$', '.') + "." + method.getName();
        if (isEntry) {
            open(method);
            call = nameOf(type) + "." + method.getName() + (method.getParameterCount() == 0 ? "()" : "(count++)");
            return;
        }
        checkSettings();
        addState(type);
        call = callOf(type, method);
    }

    private Refusal refuse(String format, Object... args) {
        return new Refusal("%s: %s", name, String.format(format, args));
    }

    /** In the order of their names, a base class's first. An overridden method counts once. */
    static List<Method> methodsWith(Class<?> type, Class<? extends Annotation> annotation) {
        List<Method> found = type.getSuperclass() == null ? new ArrayList<>()
            : methodsWith(type.getSuperclass(), annotation);
        Method[] own = type.getDeclaredMethods();
        Arrays.sort(own, Comparator.comparing(Method::getName));
        for (Method method : own)
            if (method.isAnnotationPresent(annotation) && !method.isBridge() && found.stream().noneMatch(
                    base -> base.getName().equals(method.getName())
                        && Arrays.equals(base.getParameterTypes(), method.getParameterTypes())))
                found.add(method);
        return found;
    }

    private static List<Field> paramsOf(Class<?> type) {
        List<Field> found = type.getSuperclass() == null ? new ArrayList<>() : paramsOf(type.getSuperclass());
        for (Field field : type.getDeclaredFields())
            if (field.isAnnotationPresent(Param.class)) found.add(field);
        return found;
    }

    private <A extends Annotation> A setting(Class<A> annotation) {
        return method.isAnnotationPresent(annotation) ? method.getAnnotation(annotation)
            : type.getAnnotation(annotation);
    }

    private void checkSettings() {
        if (setting(Group.class) != null || setting(GroupThreads.class) != null)
            throw refuse("@Group is not supported, because a case runs on one thread");
        if (setting(Threads.class) != null && setting(Threads.class).value() != 1)
            throw refuse("@Threads other than 1 is not supported, because a case runs on one thread");
        BenchmarkMode modes = setting(BenchmarkMode.class);
        if (modes != null && List.of(modes.value()).equals(List.of(Mode.SingleShotTime)))
            throw refuse("Mode.SingleShotTime is not supported, because it measures cold code and a case is warmed up");
        if (opsPerCall() < 1) throw refuse("@OperationsPerInvocation must be at least 1");
        for (Fork fork : new Fork[] {type.getAnnotation(Fork.class), method.getAnnotation(Fork.class)}) {
            if (fork == null) continue;
            if (!fork.jvm().isEmpty()) throw refuse("@Fork(jvm) is not supported; choose the JDK with --java-home");
            for (String[] given : List.of(fork.jvmArgsPrepend(), fork.jvmArgs(), fork.jvmArgsAppend()))
                for (String flag : String.join(" ", given).trim().split(" +")) addFlag(flag);
        }
    }

    private void addFlag(String flag) {
        if (flag.isEmpty() || cases.jvmOptions.contains(flag)) return;
        if (!flag.matches(HARMLESS_FLAGS))
            throw refuse("@Fork has %s among its jvmArgs, which may change the bytes, and the model would not "
                + "follow it; remove it, or give --jvm-option %s to measure the JVM with it", flag, flag);
        flags.add(flag);
    }

    private int opsPerCall() {
        OperationsPerInvocation given = setting(OperationsPerInvocation.class);
        return given == null ? 1 : given.value();
    }

    private void open(Method closed) {
        if (!Modifier.isPublic(closed.getModifiers()))
            cases.makePublic(closed.getDeclaringClass(), closed.getName(),
                MethodType.methodType(closed.getReturnType(), closed.getParameterTypes()).toMethodDescriptorString());
    }

    private void addState(Class<?> state) {
        if (states.contains(state)) return;
        if (!visiting.add(state)) throw refuse("the states that %s needs form a cycle", state.getName());
        if (state.isAnnotationPresent(AuxCounters.class)) throw refuse("@AuxCounters is not supported");
        if (Arrays.stream(state.getDeclaredConstructors()).noneMatch(made -> made.getParameterCount() == 0))
            throw refuse("%s needs a constructor with no parameters, and if it is nested it must be static",
                state.getName());
        for (Level level : Level.values())
            for (Class<? extends Annotation> kind : List.of(Setup.class, TearDown.class))
                for (Method fixture : fixtures(state, kind, level)) {
                    if (level == Level.Invocation)
                        throw refuse("@%s(Level.Invocation), on %s, is not supported, because what it "
                            + "allocates cannot be told from the operation's", kind.getSimpleName(), fixture.getName());
                    argumentsOf(fixture);
                }
        for (Field field : paramsOf(state)) addParam(field);
        states.add(state);
    }

    private static List<Method> fixtures(Class<?> state, Class<? extends Annotation> kind, Level level) {
        List<Method> found = methodsWith(state, kind);
        found.removeIf(fixture -> level != (kind == Setup.class ? fixture.getAnnotation(Setup.class).value()
            : fixture.getAnnotation(TearDown.class).value()));
        return found;
    }

    private void addParam(Field field) {
        if (Modifier.isFinal(field.getModifiers())) throw refuse("the @Param `%s` must not be final", field.getName());
        List<String> values = cases.overrides.getOrDefault(field.getName(),
            List.of(field.getAnnotation(Param.class).value()));
        if (values.equals(List.of(Param.BLANK_ARGS))) values = constantsOf(field.getType());
        if (values.isEmpty()) throw refuse("the @Param `%s` has no values; give some with --param %s=V,V",
            field.getName(), field.getName());
        if (!Modifier.isPublic(field.getModifiers()))
            cases.makePublic(field.getDeclaringClass(), field.getName(), field.getType().descriptorString());
        params.putIfAbsent(field.getName(), List.copyOf(new LinkedHashSet<>(values)));
        paramTypes.putIfAbsent(field.getName(), unboxed(field.getType()));
    }

    /** Without running the enum's initialiser. */
    private static List<String> constantsOf(Class<?> type) {
        return Arrays.stream(type.getDeclaredFields()).filter(Field::isEnumConstant).map(Field::getName).toList();
    }

    private static Class<?> unboxed(Class<?> type) {
        return MethodType.methodType(type).unwrap().returnType();
    }

    private String argumentsOf(Method called) {
        open(called);
        StringJoiner arguments = new StringJoiner(", ", "(", ")");
        for (Class<?> wanted : called.getParameterTypes()) {
            if (wanted != Blackhole.class && !wanted.isAnnotationPresent(State.class))
                throw refuse("a parameter of type %s is not supported; `%s` may take a Blackhole and @State classes",
                    wanted.getSimpleName(), called.getName());
            if (wanted != Blackhole.class) addState(wanted);
            arguments.add(wanted == Blackhole.class ? "blackhole" : "state" + states.indexOf(wanted));
        }
        return arguments.toString();
    }

    private String callOf(Class<?> state, Method called) {
        return "state" + states.indexOf(state) + "." + called.getName() + argumentsOf(called);
    }

    private String nameOf(Class<?> named) {
        if (named.getCanonicalName() == null)
            throw refuse("%s is a local class, which has no name to call it by", named.getName());
        return named.getCanonicalName();
    }

    List<Map<String, String>> combinations(int most) {
        List<Map<String, String>> found = List.of(Map.of());
        for (var param : params.entrySet()) {
            if ((long) found.size() * param.getValue().size() > most)
                throw refuse("its parameters have too many combinations");
            List<Map<String, String>> longer = new ArrayList<>();
            for (Map<String, String> partial : found)
                for (String value : param.getValue()) {
                    longer.add(new TreeMap<>(partial));
                    longer.get(longer.size() - 1).put(param.getKey(), value);
                }
            found = longer;
        }
        return found;
    }

    // ---- Source ----

    private static String quoted(String text) {
        StringBuilder literal = new StringBuilder("\"");
        for (char c : text.toCharArray()) literal.append(String.format(c < 0x100 ? "\\%03o" : "\\u%04x", (int) c));
        return literal + "\"";
    }

    /** A literal, and not a call that parses one, which would leave its mark in the library's profiles. */
    private String literal(Field field, String text) {
        Class<?> wanted = unboxed(field.getType());
        try {
            if (wanted == String.class) return quoted(text);
            if (wanted.isEnum() && constantsOf(wanted).contains(text)) return nameOf(wanted) + "." + text;
            if (wanted == boolean.class && text.matches("(?i)true|false")) return text.toLowerCase(Locale.ROOT);
            if (wanted == char.class && text.length() == 1) return "(char) " + (int) text.charAt(0);
            if (wanted == byte.class) return "(byte) " + Byte.parseByte(text);
            if (wanted == short.class) return "(short) " + Short.parseShort(text);
            if (wanted == int.class) return Integer.valueOf(text).toString();
            if (wanted == long.class) return Long.parseLong(text) + "L";
            if (wanted == float.class) return "Float.intBitsToFloat(" + Float.floatToIntBits(Float.parseFloat(text))
                + ")";
            if (wanted == double.class) return "Double.longBitsToDouble("
                + Double.doubleToLongBits(Double.parseDouble(text)) + "L)";
        } catch (NumberFormatException unfit) {
            // It is refused below, as a value of any other wrong form is.
        }
        throw refuse("the @Param `%s` is a %s, which cannot be '%s'", field.getName(), field.getType().getSimpleName(),
            text);
    }

    private String fixtureCalls(Class<?> state, Class<? extends Annotation> kind, Level level) {
        StringBuilder calls = new StringBuilder();
        for (Method fixture : fixtures(state, kind, level)) calls.append(callOf(state, fixture)).append(";\n");
        return calls.toString();
    }

    /** The whole run is one trial of one iteration. */
    String source(String className, Map<String, String> values) {
        StringBuilder fields = new StringBuilder(), setup = new StringBuilder(), tearDown = new StringBuilder();
        for (Class<?> state : states) {
            String variable = "state" + states.indexOf(state);
            fields.append("static " + nameOf(state) + " " + variable + ";\n");
            setup.append(variable + " = new " + nameOf(state) + "();\n");
            for (Field field : paramsOf(state))
                setup.append(variable + "." + field.getName() + " = " + literal(field, values.get(field.getName()))
                    + ";\n");
            setup.append(fixtureCalls(state, Setup.class, Level.Trial));
            tearDown.insert(0, fixtureCalls(state, TearDown.class, Level.Trial));
        }
        for (Class<?> state : states) {
            setup.append(fixtureCalls(state, Setup.class, Level.Iteration));
            tearDown.insert(0, fixtureCalls(state, TearDown.class, Level.Iteration));
        }
        Class<?> returned = method.getReturnType();
        String result = returned == float.class || returned == double.class ? "double"
            : returned.isPrimitive() && returned != void.class && returned != boolean.class ? "long" : "void";
        String body = returned == void.class ? call : result.equals("void") ? "blackhole.consume(" + call + ")"
            : "return " + call;
        String bits = switch (result) {
            case "long" -> "return op();";
            case "double" -> "return Double.doubleToRawLongBits(op());";
            default -> "op(); return 0;";
        };
        // The real JVM calls `op` through the nested class, which our VM never loads.
        return (type.getPackageName().isEmpty() ? "" : "package " + type.getPackageName() + ";\n") + """
            @SuppressWarnings("all") public final class %s {
            static org.openjdk.jmh.infra.Blackhole blackhole;
            static int count;
            %s
            public static void setup() throws Throwable { blackhole = new org.openjdk.jmh.infra.Blackhole(null); %s }
            public static void tearDown() throws Throwable { %s }
            public static %s op() throws Throwable { %s; }
            public static final class Real extends escapement.Measure {
            protected void setUpCase() throws Throwable { setup(); }
            protected void tearDownCase() throws Throwable { tearDown(); }
            protected long operate() throws Throwable { %s }
            public static void main(String[] args) { new Real().measure(args, "%s"); }
            }
            }
            """.formatted(className, fields, setup, tearDown, result, body, bits, result);
    }

    void tell(String className, Map<String, String> values) {
        cases.tell("case", name, className, opsPerCall());
        cases.tell("place", type.getName(), cases.fileOf(method.getDeclaringClass()).source);
        // JMH inlines a benchmark into its loop, unless the benchmark says otherwise.
        if (!method.isAnnotationPresent(CompilerControl.class)
            && !method.getDeclaringClass().isAnnotationPresent(CompilerControl.class))
            cases.tell("inlined", method.getDeclaringClass().getName() + "." + method.getName());
        for (String flag : flags) cases.tell("flag", flag);
        values.forEach((param, value) -> {
            Class<?> kind = paramTypes.get(param);
            cases.tell("param", param, value, kind == boolean.class ? "bool" : kind.isPrimitive()
                && kind != char.class ? "number" : "text");
        });
    }
}
