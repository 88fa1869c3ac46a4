-- The literal port of bench/peers/jvm/Sample.java. tests/models/sample_jvm.tsv has what JDK 21 and 25 allocate.
local vm = require "escapement"
local java = require "escapement.java"
local shop = require "shop"

local i32, i64, f64, str = vm.i32, vm.i64, vm.f64, vm.string
local typed, var, div, rem, band = vm.typed, vm.var, vm.div, vm.rem, bit.band
local List, Map, Set, ArrayList, HashMap = java.List, java.Map, java.Set, java.ArrayList, java.HashMap
local Optional, Integer, Long = java.Optional, java.Integer, java.Long
local G = vm.statics { published = vm.any }

local Track = vm.class("Track", { id = i32, seconds = i32, album = i32, plays = i64, rating = f64, artist = str })
Track.new = typed({ i32 }, Track, function(k)
  return Track {
    id = 300 + k, seconds = 120 + rem(k * 47, 200), album = rem(k, 5), plays = rem(k * 7919, 1000),
    rating = rem(k * 3, 10) / 2, artist = "artist " .. rem(k, 6),
  }
end)
Track.get_seconds = typed({ Track }, i32, function(self) return self.seconds end)
Track.get_plays = typed({ Track }, i64, function(self) return self.plays end)
Track.get_rating = typed({ Track }, f64, function(self) return self.rating end)
Track.get_artist = typed({ Track }, str, function(self) return self.artist end)

local Playlist = vm.class("Playlist", { tracks = List(Track) })
Playlist.get_tracks = typed({ Playlist }, List(Track), function(self) return java.unmodifiable_list(self.tracks) end)

local Gain = vm.class("Gain", { left = f64, right = f64 })
Gain.scaled = typed({ Gain, f64 }, Gain, function(self, by)
  return Gain { left = self.left * by, right = self.right * by }
end)
Gain.plus = typed({ Gain, Gain }, Gain, function(self, other)
  return Gain { left = self.left + other.left, right = self.right + other.right }
end)

local Played = vm.class("Played", { track = Track, at = i64 })

local Slot = vm.class("Slot", { album = i32, position = i32 })
function Slot:hash() return 31 * self.album + self.position end
function Slot:equals(s) return s.album == self.album and s.position == self.position end

local Effect = vm.class("Effect", {})
vm.methods(Effect, { apply = vm.func({ Gain }, i64) })
local Mute, Left, Right = vm.class("Mute", {}, Effect), vm.class("Left", {}, Effect), vm.class("Right", {}, Effect)
function Mute:apply(_) return 0 end
function Left:apply(gain) return gain.left > 1 and 1 or 0 end
function Right:apply(gain) return gain.right > 2 and 2 or 0 end

local Query = vm.class("Query", { album = i32, longest = i32 })
function Query:on_album(wanted)
  self.album = wanted
  return self
end
function Query:at_most(seconds)
  self.longest = seconds
  return self
end
function Query:matches(t) return (self.album < 0 or t.album == self.album) and t.seconds <= self.longest end

local function case_with(name, fields, init, op)
  fields.tracks, fields.liked, fields.playlists = List(Track), Set(Track), List(Playlist)
  fields.by_id = Map(Integer, Track)
  shop.case_with(name, fields, function(self)
    self.tracks, self.liked = ArrayList(Track).new(), java.LinkedHashSet(Track).new()
    self.by_id, self.playlists = HashMap(Integer, Track).new(), ArrayList(Playlist).new()
    for k = 0, 15 do self.tracks:add(Track.new(k)) end
    for _ = 0, 2 do self.playlists:add(Playlist { tracks = ArrayList(Track).new() }) end
    for t in vm.each(self.tracks) do
      self.by_id:put(Integer.of(t.id), t)
      self.playlists:get(rem(t.id, 3)).tracks:add(t)
      if t.rating > 2 then self.liked:add(t) end
    end
    init(self)
  end, op)
end

local function case(name, op) case_with(name, {}, function() end, op) end
local function pick(self, i) return self.tracks:get(band(i, 15)) end

local length_of = typed({ java.Collection(Track) }, i64, function(tracks)
  local sum = 0
  for t in vm.each(tracks) do sum = sum + t.seconds end
  return sum
end)

local on_album = typed({ List(Track), i32 }, List(Track), function(tracks, album)
  local found = var(List(Track), ArrayList(Track).new())
  for t in vm.each(tracks) do
    if t.album == album then found:add(t) end
  end
  return found
end)

local first_longer_than = typed({ List(Track), i32 }, Optional(Track), function(tracks, seconds)
  for t in vm.each(tracks) do
    if t.seconds > seconds then return Optional(Track).of(t) end
  end
  return Optional(Track).empty()
end)

local faded = typed({ i32 }, vm.func({ i32 }, i32), function(by)
  return function(volume) return math.max(0, volume - by) end
end)

---------------------------------------------------------------- streams
case("plays_of_album", function(self, i)
  local album = var(i32, rem(i, 5))
  return self.tracks:stream():filter(function(t) return t.album == album end):map_to_long(Track.get_plays):sum()
end)
case("mean_rating", function(self, _)
  return math.floor(100 * self.tracks:stream():map_to_double(Track.get_rating):average():or_else(0))
end)
case("artists_sorted", function(self, i)
  return #self.tracks:stream():map(Track.get_artist):distinct():sorted():to_list():get(rem(i, 6))
end)
case("liked_short_one", function(self, i)
  return self.liked:stream():filter(function(t) return t.seconds < 130 + band(i, 127) end):find_first():is_present()
    and 1 or 0
end)
case("all_playlists_length", function(self, _)
  return self.playlists:stream():flat_map(function(p) return p.tracks:stream() end):map_to_int(Track.get_seconds):sum()
end)
case("none_unplayed", function(self, i)
  return self.tracks:stream():none_match(function(t) return t.plays == i end) and 1 or 0
end)
case("albums_as_set", function(self, _)
  return self.tracks:stream():map(function(t) return Integer.of(t.album) end):to_set():size()
end)
case("every_other_track", function(self, _)
  return java.int_range(0, self.tracks:size()):filter(function(n) return rem(n, 2) == 0 end)
    :map_to_obj(function(n) return self.tracks:get(n) end):to_list():size()
end)
case("most_played_by_reduce", function(self, i)
  return self.by_id:values():stream():reduce(pick(self, i), function(a, b) return a.plays >= b.plays and a or b end).id
end)

---------------------------------------------------------------- collections
case("album_then_length", function(self, i) return length_of(on_album(self.tracks, rem(i, 5))) end)
case("length_of_two_kinds", function(self, _) return length_of(self.tracks) + length_of(self.liked) end)
case("playlists_by_getter", function(self, _)
  local sum = 0
  for p in vm.each(self.playlists) do
    for t in vm.each(p:get_tracks()) do sum = sum + t.plays end
  end
  return sum
end)
case_with("history_of_ten", { history = java.ArrayDeque(Played) }, function(self)
  self.history = java.ArrayDeque(Played).new()
end, function(self, i)
  self.history:add_last(Played { track = pick(self, i), at = i })
  if self.history:size() > 10 then self.history:poll_first() end
  return self.history:peek_last().track.seconds
end)
case("top_three_by_heap", function(self, _)
  local best = java.PriorityQueue(Track).new(java.Comparator(Track).comparing_long(Track.get_plays))
  for t in vm.each(self.tracks) do
    best:offer(t)
    if best:size() > 3 then best:poll() end
  end
  return best:peek().plays
end)
case("seconds_by_artist", function(self, i)
  local totals = var(Map(str, Long), java.LinkedHashMap(str, Long).new())
  for t in vm.each(self.tracks) do
    totals:put(t.artist, Long.of(totals:get_or_default(t.artist, Long.of(0)).value + t.seconds))
  end
  return totals:get(pick(self, i).artist).value
end)
case_with("track_in_a_slot", { slots = Map(Slot, Track) }, function(self)
  self.slots = HashMap(Slot, Track).new()
  for k = 0, 15 do self.slots:put(Slot { album = rem(k, 5), position = div(k, 5) }, self.tracks:get(k)) end
end, function(self, i)
  local t = self.slots:get(Slot { album = rem(i, 5), position = band(bit.arshift(i, 3), 3) })
  return t == nil and 0 or t.id
end)
case_with("next_cue_point", { cues = java.TreeMap(Long, Track) }, function(self)
  self.cues = java.TreeMap(Long, Track).new()
  for t in vm.each(self.tracks) do self.cues:put(Long.of(t.plays), t) end
end, function(self, i)
  local next = self.cues:ceiling_key(Long.of(i))
  return next == nil and -1 or next.value
end)
local Observer = vm.func({ Played })
case_with("notify_observers", { observers = List(Observer), heard = i64 }, function(self)
  self.observers = java.CopyOnWriteArrayList(Observer).new()
  self.observers:add(function(p) self.heard = self.heard + p.at end)
  self.observers:add(function(p) self.heard = self.heard + p.track.seconds end)
end, function(self, i)
  self.heard = 0
  local played = Played { track = pick(self, i), at = i }
  for observer in vm.each(self.observers) do observer(played) end
  return self.heard
end)
case("queue_without_album", function(self, i)
  local queue = var(List(Track), java.LinkedList(Track).new(self.tracks:sub_list(0, 6)))
  queue:remove_if(function(t) return t.album == band(i, 3) end)
  return queue:size()
end)

---------------------------------------------------------------- optionals, boxes and lambdas
case("long_track_artist", function(self, i)
  return #first_longer_than(self.tracks, 200 + band(i, 127)):map(Track.get_artist):or_else("nobody")
end)
case_with("play_if_known", { total = i64 }, function() end, function(self, i)
  self.total = 0
  Optional(Track).of_nullable(self.by_id:get(Integer.of(300 + band(i, 31))))
    :if_present(function(t) self.total = self.total + t.seconds end)
  return self.total
end)
case("fade_out", function(_, i)
  local step, volume, steps = faded(1 + band(i, 7)), 100, 0
  while volume > 0 do volume, steps = step(volume), steps + 1 end
  return steps
end)
case("map_for_each_total", function(self, _)
  local total = vm.array(i64) { 0 }
  self.by_id:for_each(function(id, t) total[0] = total[0] + id.value + t.plays end)
  return total[0]
end)

---------------------------------------------------------------- strings
case("clock_label", function(self, i)
  local seconds = pick(self, i).seconds
  local label = div(seconds, 60) .. ":" .. rem(seconds, 60)
  G.published = label
  return #label
end)
case_with("search_lowered", { typed = vm.array(str) }, function(self)
  self.typed = vm.array(str) { " Artist 1", "artist 2 ", "ARTIST", "x" }
end, function(self, i)
  local wanted, hits = self.typed[band(i, 3)]:trim():lower(), 0
  for t in vm.each(self.tracks) do
    if t.artist:contains(wanted) then hits = hits + 1 end
  end
  return hits
end)
case("ids_as_text", function(self, _)
  local text = java.StringBuilder.new(32)
  for t in vm.each(self.liked) do
    if text:length() > 0 then text:append(",") end
    text:append(t.id)
  end
  return #text:to_string()
end)

---------------------------------------------------------------- small objects
case("mix_two_gains", function(self, i)
  local mixed = Gain { left = 1, right = 0.5 }:scaled(pick(self, i).rating)
    :plus(Gain { left = 0.25, right = 1 }:scaled(band(i, 3)))
  return math.floor(4 * (mixed.left + mixed.right))
end)
case_with("three_effects", { effects = vm.array(Effect) }, function(self)
  self.effects = vm.array(Effect) { Mute(), Left(), Right() }
end, function(self, i)
  local sum = 0
  for effect in vm.each(self.effects) do sum = sum + effect:apply(Gain { left = band(i, 3), right = band(i, 7) }) end
  return sum
end)
case("fluent_query", function(self, i)
  local query, hits = Query { album = -1, longest = 1000 }:at_most(250), 0
  if band(i, 1) == 0 then query = query:on_album(rem(i, 5)) end
  for t in vm.each(self.tracks) do
    if query:matches(t) then hits = hits + 1 end
  end
  return hits
end)
case("album_counts_array", function(self, i)
  local counts = vm.array(i32)(5)
  for t in vm.each(self.liked) do counts[t.album] = counts[t.album] + 1 end
  return counts[rem(i, 5)]
end)
