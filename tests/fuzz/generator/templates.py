"""What programs are made of, as data. Most new constructs need only a template here."""
from . import classes

# In a template <T> is any expression of type T, <$T> a variable, <@T> a variable that may be assigned, <^T> one that
# a closure may assign, <&T> something that a field access or a method call may start with, and <=> repeats the first
# hole. A template that needs a variable that is not in scope is passed over. The first of each list nests no further
# than Int, and ends an expression that has grown deep.
# <Receiver> is one of the program's own types that satisfy Shape, and <Static> reads a record that has an initialiser.
EXPRESSIONS = {
    "Int": ["<Small>", "G.turn", "(<Int> + <Int>)", "(<Int> - <Int>)", "(<Int> * <Int>)", "(<Int> % <Count>)",
            "<Bits>", "math.min(<Int>, <Int>)", "(<Bool> and <Int> or <Int>)", "<&Node>.n", "<&Node>.m",
            "<$Node>.n", "<&Vec>.x", "<&Vec>.y", "<&Slot>.n", "#<&Ints>", "<&Ints>[<Bit>]", "<$Ints>[<Int> % #<=>]",
            "(<$Maybe> and <=>.n or <Int>)", "F.quantise(<Float>)", "<$IntList>:count()", "<$IntList>:get(0)",
            "<&Vec>:bump(<Int>)", "<&Slot>:visit(<Int>, <Node>)", "<&Node>:visit(<Int>, <Node>)",
            "<&Shape>:visit(<Int>, <Node>)", "<&Shape>:visit(<Int>, <Node>)", "<&Step>(<Int>)", "<$Step>(<Int>)",
            "<$Local>(<Int>)", "<$Local>(<Int>)", "vm.opaque(<Int>)", "vm.unbox(vm.i32, vm.box(vm.i32, <Int>))",
            "vm.opaque(<Huge>)", "(<$Int> % <Divisor>)", "<Static>", "<Effect>", "<Effect>",
            "vm.opaque(1000000007 * 2147483647 % 1000003)"],
    # The width of a bit operation follows static types, which the oracle lacks, so these say it in the first argument.
    "Bits": ["bit.<Combine>(bit.tobit(<Int>), bit.tobit(<Int>))", "bit.<Shift>(bit.tobit(<Int>), <Int> % 32)",
             "bit.<Combine>(<Int> + 0LL, <Int>)", "bit.<Shift>(<Int> + 0LL, <Int> % 64)"],
    # Arguments that change the receiver, or one another.
    "Effect": ["<&Vec>:shift(<Int>)", "<$Vec>:shift(<=>:shift(<Int>))",
               "<$Vec>:shift(<Bool> and <=>:shift(<Int>) or <Int>)", "<$Vec>:bump(<Bool> and <=>:bump(1) or <Int>)",
               "<$Node>.at:shift(<Bool> and <=>.at:shift(<Int>) or <Int>)",
               "<$Slot>.at:shift(<Bool> and <=>.at:shift(<Int>) or <Int>)",
               "<$Slot>:visit(<Bool> and <=>.at:shift(<Int>) or <Int>, <Node>)",
               "<$Slots>[1].at:shift(<=>[<Bit>].at:shift(<Int>))", "(<$Vec>.x + <=>:shift(<Int>) * <=>.y)",
               "F.weigh(<$Vec>, <Bool> and <=>:shift(<Int>) or <Int>, <=>)",
               "F.weigh(<$Node>.at, <=>.at:shift(<Int>), <=>.at)",
               "<^Vec>:shift((function() <=> = Vec { x = <Small> }; return 1 end)())",
               "<^Node>.at:shift((function() <=> = Node { n = <Small> }; return 1 end)())",
               "(<^Int> - (function() <=> = <=> + 1; return <=> end)())"],
    # A whole constant is an integer, so no template leaves LuaJIT two literals to fold.
    "Float": ["vm.as(f64, <Fraction>)", "vm.as(f64, <Int>)", "(<$Int> / <Int>)", "(<$Int> * <Fraction> + 0.25)",
              "<&Node>.w", "(<Float> + <Float>)", "(<Float> - <Int>)", "(<Float> * <Float>)", "(<Float> * <Fraction>)",
              "(<Float> / <Float>)", "(<Float> % <Divisor>)", "(<Int> % <Float>)", "(<Float> ^ <Count>)", "(-<Float>)",
              "math.sqrt(math.abs(<Float>))", "math.max(<Float>, <Float>)", "math.min(<Int>, <Float>)",
              "vm.as(vm.f32, <Float>)", "(<Bool> and <Float> or <Float>)"],
    "Bool": ["(G.turn % <Count> == 0)", "<Late>", "(<Int> < <Int>)", "(<Int> % 2 == 0)", "(<Node> == <Node>)",
             "(<$Node> ~= <Maybe>)", "(<$Maybe> == nil)", "(<Bool> and <Bool>)", "(<Bool> or not <Bool>)",
             "<&Node>.flag", "vm.is(Ring, <Shape>)", "(<$Shape> == <Shape>)", "(<$Ints> == <Ints>)",
             "(<Float> <Compare> <Float>)", "(<Int> <Compare> <Float>)", "(<Float> <Compare> <Int>)",
             "(<$Int> <Compare> vm.as(f64, <=>))", "(vm.opaque(<Huge>) <Compare> vm.as(f64, <Huge>))"],
    "Node": ["Node { n = <Int> }", "Node { m = <Int>, link = <Maybe> }", "Node { at = <Vec>, link = <Node> }",
             "Node { slot = <Slot>, ints = <Ints> }", "Node { shape = <Shape>, step = <Step> }",
             "(<Maybe> or <Node>)", "(<$Node>.link or <=>)", "(<Bool> and <Node> or <Node>)", "<$NodeList>:get(0)",
             "vm.as(Node, vm.as(vm.any, <Node>))"],
    "Maybe": ["vm.zero(Node)", "G.node", "<&Node>.link", "<&Slot>.node", "<Node>", "<&Nodes>[<Bit>]",
              "<$Nodes>[<Int> % #<=>]", "(<Bool> and <Node> or nil)"],
    "Vec": ["Vec { x = <Int>, y = <Int> }", "<&Node>.at", "<&Slot>.at", "(<Condition> and <Vec> or <Vec>)",
            "vm.as(Vec, <Vec>)"],
    "Slot": ["Slot { n = <Int> }", "Slot { node = <Node>, at = <Vec> }", "<&Node>.slot", "G.slot", "<&Slots>[<Bit>]",
             "<$Slots>[<Int> % #<=>]", "vm.as(Slot, vm.as(vm.any, <Slot>))"],
    "Ints": ["Ints(<Length>)", "(<&Node>.ints or <Ints>)", "(G.ints or <Ints>)", "(<Bool> and <Ints> or <Ints>)"],
    "Nodes": ["Nodes(<Length>)", "Nodes(2)", "(G.nodes or <Nodes>)"],
    "Slots": ["Slots(<Length>)"],
    "Shape": ["vm.as(Shape, Dot { n = <Int> })", "vm.as(Shape, <Receiver> { n = <Int>, node = <Node> })",
              "F.any_shape(G.turn + <Int>, <Node>)", "F.any_shape(G.turn, <Node>)",
              "vm.as(Shape, <Node>)", "vm.as(Shape, <Slot>)", "(<&Node>.shape or <Shape>)", "(G.shape or <Shape>)",
              "(<Bool> and <Shape> or <Shape>)", "(<Late> and <Shape> or <Shape>)"],
    "Step": ["vm.as(Step, <Lambda>)", "vm.as(Step, <$Local>)", "(<&Node>.step or <Step>)", "(G.step or <Step>)",
             "(<Bool> and <Step> or <Step>)", 'vm.as(Step, vm.bind(<Node>, "add"))',
             'vm.as(Step, vm.bind(<Vec>, "shift"))'],
    "Seq": ["it.boxed.range(<Int>, <Count>)", "vm.as(Seq, Span { n = <Count>, node = <Node> })", "vm.as(Seq, <Chain>)",
            "it.boxed.map(<Source>, <Lambda>)", "it.boxed.filter(<Source>, <Test>)", "it.boxed.take(<Source>, <Count>)",
            "it.boxed.zip(<Source>, <Source>, function(a, b) return a - b end)", "(<Bool> and <Seq> or <Seq>)",
            "(<Late> and <Seq> or <Seq>)", "vm.as(Seq, <Ints>)"],
    "Chain": ["it.unboxed.range(<Int>, <Count>)", "it.unboxed.map(<Source>, <Lambda>)",
              "it.unboxed.skip(<Source>, <Bit>)",
              "it.<Family>.flat_map(it.unboxed.take(<Source>, 2), function(a) return it.<Family>.range(a, a % 3) end)"],
    "Source": ["it.unboxed.range(<Int>, <Count>)", "<Seq>", "<$Seq>", "<Ints>", "<$IntList>", "<Chain>",
               "Span { n = <Count>, node = <Node> }"],
}
STATEMENTS = [
    "acc = acc * 31 + <Int>", "acc = acc * 31 + <Int>", "<@Int> = <Int>", "<@Node> = <Node>", "<@Node> = <Node>",
    "<@Maybe> = <Maybe>", "<@Vec> = <Vec>", "<@Slot> = <Slot>", "<@Shape> = <Shape>", "<@Step> = <Step>",
    "<@Ints> = <Ints>", "<@Node>, <@Node> = <$Node>, <=>", "<@Vec>, <$Node>.at = <Vec>, <=>", "<$Node>.n = <Int>",
    "<$Node>.m = <=>.m + <Int>", "<$Node>.w = <Float>", "<$Node>.flag = <Bool>", "<$Node>.link = <Maybe>",
    "<$Node>.link = <Node>", "<$Node>.at.x = <Int>", "<$Node>.slot = <Slot>", "<$Node>.slot.node = <Node>",
    "<$Node>.shape = <Shape>", "<$Node>.step = <Step>", "<$Node>.ints = <Ints>", "if <$Maybe> then <=>.n = <Int> end",
    "<$Vec>.y = <Int>", "<$Slot>.node = <Maybe>", "<$Slot>.at = <Vec>", "<$Ints>[<Bit>] = <Int>",
    "<$Ints>[<Int> % #<=>] = <Int>", "for k = 0, math.min(#<$Ints>, 5) - 1 do <=>[k] = <=>[k] + k + acc end",
    "<$Nodes>[<Bit>] = <Node>", "<$Nodes>[<Int> % #<=>] = <Maybe>", "<$Slots>[<Bit>] = <Slot>",
    "<$Slots>[<Int> % #<=>].node = <Node>", "if <$IntList>:count() < 6 then <=>:add(<Int>) end",
    "if <$NodeList>:count() < 6 then <=>:add(<Node>) end", "if <$NodeList>:count() > 1 then <=>:pop().n = <Int> end",
    "<$Map>:set(<Int> % 5, <Node>)", "if <$Map>:contains(1) then <=>:get(1).m = <Int>; <=>:remove(1) end",
    "acc = acc * 31 + F.on_thread(<Lambda>, <Int>)", "<@Node> = F.handed_over(<Node>, <Count>)",
    "G.log = G.log * 5 + <Int>", "if <Rare> then <Escape> end", "if <Rare> then <Escape> end", "<Escape>",
    'if G.turn % 8 == <Count> then vm.collect("young") end', 'if G.turn == <Turn> then vm.collect("full") end',
    "<@Float> = <Float>", "<@Vec>, <@Vec> = <Vec>, <=>", "<$Vec>.x = <=>:shift(<Int>)", "acc = acc * 31 + <Effect>",
    "acc = acc * 31 + <Static>", "acc = acc * 31 + F.quantise(<Float>)",
    "do local last = <Vec>; acc = acc * 31 + last:shift(<Bool> and last:shift(<Int>) or <Int>) end",
]
CHOICES = {
    "Small": ["0", "1", "2", "3", "(-1)", "100", "255", "40000", "2147483647"],
    "Huge": ["9007199254740992LL", "9007199254740993LL", "(-9007199254740993LL)", "9223372036854775807LL",
             "(-9223372036854775807LL)"],
    "Fraction": ["0.5", "0.1", "(-2.75)", "3", "1e-300", "1e300", "16777217.5"],
    "Divisor": ["3", "8", "(-1)", "(-5)", "512"],
    "Combine": ["bxor", "bxor", "band", "bor"],
    "Shift": ["lshift", "rshift", "arshift", "rol", "ror"],
    "Compare": ["<", "<=", ">", ">=", "==", "~="],
    "Condition": ["<Bool>", "<Bool>", "<Bool>", "<Rare>", "<Rare>", "P.yes", "P.no"],  # P's fields are constants
    "Bit": ["0", "1"],
    "Count": ["1", "2", "3", "4"],
    "Family": ["boxed", "unboxed"],
    "Length": ["2", "2", "3", "4", "(2 + <Int> % 3)", "(G.turn == <Turn> and 600 or 2)"],
    "Late": ["(G.turn > <Turn>)", "(G.turn == <Turn>)"],
    "Rare": ["<Late>", "<Late>", "G.turn % 16 == <Count>", "<Int> % 13 == 0"],
    "Escape": ["G.node = <Node>", "G.node = <$Node>", "G.any = <$Node>", "G.shape = <Shape>", "G.step = <Step>",
               "G.ints = <Ints>", "G.nodes = <Nodes>", "G.slot = <Slot>", "G.list = <$IntList>", "G.any = <$Seq>",
               "G.any = <$Map>", "if G.node then G.node.link = <Node> end", "G.node, G.step, G.shape = nil, nil, nil"],
    "Trap": ['if <Rare> then error("gave up at %d", <Int>) end', "if <Rare> then acc = acc + <&Node>.link.n end",
             "if <Rare> then <$Ints>[<Int> % 5] = 1 end", "acc = acc + <Int> % (G.turn - <Turn>)",
             "if <Rare> then acc = acc + vm.as(Ring, <Shape>).n end", "acc = acc + math.floor(<Float>)"],
}
# How a variable's state reaches the result without making it escape.
DIGESTS = {
    "Int": "{0}", "Node": "{0}.n + {0}.m + {0}.at.x + ({0}.link and {0}.link.n or 0)", "Maybe": "({0} and {0}.n or 0)",
    "Vec": "{0}.x - {0}.y", "Slot": "{0}.n + {0}.at.x + ({0}.node and {0}.node.n or 0)", "Ints": "{0}[0] - {0}[1]",
    "Nodes": "({0}[1] and {0}[1].n or 0)", "Slots": "{0}[1].n", "IntList": "{0}:count()", "NodeList": "{0}:get(0).n",
    "Map": "{0}:count()", "Float": "F.quantise({0})",
}
VALUE_TYPES = ["Int", "Node", "Node", "Node", "Maybe", "Vec", "Vec", "Slot", "Ints", "Nodes", "Slots", "Shape", "Step",
               "Float", "Pet", "Text"]
LOCAL_TYPES = ["IntList", "NodeList", "Map", "Local", "Local", "Seq"]  # never reassigned; "Local" is a named closure

for table, more in ((EXPRESSIONS, classes.EXPRESSIONS), (CHOICES, classes.CHOICES)):
    for type, templates in more.items():
        table[type] = table.get(type, []) + templates
STATEMENTS += classes.STATEMENTS
DIGESTS |= classes.DIGESTS
