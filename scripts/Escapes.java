// One iterator, three fates. Run: escapement explain scripts/Escapes.java
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntSupplier;
import org.openjdk.jmh.annotations.*;

@State(Scope.Thread)
public class Escapes {
    static Iterator<Integer> lastIterator;
    static IntSupplier pending;

    @Param("8")
    private int size;
    private final List<Integer> numbers = new ArrayList<>();

    @Setup
    public void fill() {
        for (int i = 0; i < size; i++) numbers.add(i);
    }

    private static int sum(Iterator<Integer> iterator) {
        int total = 0;
        while (iterator.hasNext()) total += iterator.next();
        return total;
    }

    @Benchmark
    public int contained() {
        return sum(numbers.iterator());
    }

    @Benchmark
    public int storedInStatic() {
        Iterator<Integer> iterator = numbers.iterator();
        lastIterator = iterator;
        return sum(iterator);
    }

    @Benchmark
    public int capturedByLambda() {
        Iterator<Integer> iterator = numbers.iterator();
        pending = () -> sum(iterator);
        return pending.getAsInt();
    }
}
