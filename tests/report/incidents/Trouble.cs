// usage: dotnet Trouble.dll MODE LIVE_MIB SECONDS, as Trouble.java. It prints how much it allocated.
using System;
using System.Collections.Generic;

static class Trouble {
    static object sink;

    static void Main(string[] args) {
        string mode = args[0];
        var held = new List<byte[]>();
        while (held.Count < int.Parse(args[1]) * 256) held.Add(new byte[4096]);
        for (int step = 1; step <= int.Parse(args[2]) * 50; step++) {
            for (int i = 0; i < 256; i++) sink = new byte[4096];
            if (mode == "large") sink = new byte[1 << 20];
            if (mode == "explicit" && step % 40 == 0) GC.Collect();
            if (mode == "pressure") GC.AddMemoryPressure(8 << 20);
            System.Threading.Thread.Sleep(20);
        }
        Console.WriteLine(GC.GetTotalAllocatedBytes());
    }
}
