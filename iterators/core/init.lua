-- escapement.iterators: collections, cursors and adaptors, all of them VM code.
-- Each cursor carries the state that its .NET or Java counterpart does, so it has the same size under that model.
local vm = require "escapement.language"
local adaptors = require "escapement.iterators.adaptors"
local plain = require "escapement.java.plain"
local protocols = require "escapement.iterators.protocols"
require "escapement.iterators.array_cursor"
local publish = require("escapement.front").publish

return publish("escapement.iterators", {
  Enumerable = protocols.Enumerable,
  Enumerator = protocols.Enumerator,
  Pair = protocols.Pair,
  List = require "escapement.dotnet.list",
  Dictionary = require "escapement.dotnet.dictionary",
  SortedList = require "escapement.dotnet.sorted_list",
  ReadOnlyDictionary = require "escapement.dotnet.read_only_dictionary",

  Iterable = protocols.Iterable,
  Iterator = protocols.Iterator,
  empty_iterator = protocols.empty_iterator,
  ArrayList = plain.ArrayList,
  ImmutableList = plain.ImmutableList,
  HashMap = plain.HashMap,
  Integer = require("escapement.java.boxes").Integer,

  ---Adaptors that return an `Enumerable`: an object for each stage and for each cursor.
  boxed = publish("escapement.iterators.boxed",
    adaptors(vm.class, function(stage, Item) return vm.as(protocols.Enumerable(Item), stage) end)),
  ---Adaptors that return nested structs and allocate nothing.
  unboxed = publish("escapement.iterators.unboxed", adaptors(vm.struct, function(stage) return stage end)),
})
