// Prints the bytes of IL of each method that our library may imitate.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using static System.Reflection.BindingFlags;

static class Cases
{
    public static long nothing(int turn) => 0;

    // The compiler's numbers for a generator's class change between releases, and are left out.
    static string Name(Type type) => Regex.Replace(type.Name, @"`\d|d__\d+", "");

    public static void Setup(int size)
    {
        Type[] samples = [typeof(List<>), typeof(Stack<>), typeof(Enumerable), typeof(System.Collections.Immutable.ImmutableArray)];
        foreach (Type type in samples.Select(sample => sample.Assembly).Distinct().SelectMany(assembly => assembly.GetTypes()))
        {
            if (!Regex.IsMatch(type.FullName, @"^System\.(Linq\.|Collections\.(Generic\.|Immutable\.ImmutableArray)|Text\.StringBuilder)"))
                continue;
            const BindingFlags All = DeclaredOnly | Public | NonPublic | Static | Instance;
            string owner = type.IsNested ? Name(type.DeclaringType) + "+" + Name(type) : Name(type);
            foreach (MethodBase method in type.GetMethods(All).Concat<MethodBase>(type.GetConstructors(All)))
                if (method.GetMethodBody() is MethodBody body)
                    Console.WriteLine($"{owner}.{method.Name}({string.Join(",", method.GetParameters().Select(Name))})"
                        + $"\t{body.GetILAsByteArray().Length}");
        }
    }

    // Overloads may differ only in the arguments of a generic type, as Func<T, bool> and Func<T, int, bool> do.
    static string Name(ParameterInfo parameter)
    {
        Type type = parameter.ParameterType;
        return Name(type) + (type.IsGenericType ? $"<{string.Join(" ", type.GetGenericArguments().Select(Name))}>" : "");
    }
}
