-- The generational hypothesis: most objects die young. Every operation makes one object of 32 bytes. One in so many
-- is kept for 81,920 operations, in which 2.5 MiB are allocated, and the rest are dropped at the next.
--   escapement run generations.lua --nursery 1M                                      the cost follows what survives
--   escapement run generations.lua --param one_in=32 --nursery 1M --tenure 3         time to die in the survivor space
--   escapement run generations.lua --param one_in=32 --nursery 4M                    or in the nursery
local vm = require "escapement"

local LIFETIME = 81920
local Request = vm.class("Request", { id = vm.i64, user = vm.i64, size = vm.i64 })
local Requests = vm.array(Request)
local Server = vm.class("Server", { current = Request, pending = Requests, served = vm.i64 })

vm.case("requests", {
  params = { one_in = { 1024, 32, 1 } },
  options = { warmup = 1048576, ops = 1048576, rounds = 4 },
  setup = function(p) return Server { pending = Requests(math.ceil(LIFETIME / p.one_in)) } end,
  run = function(server, p)
    local request = Request { id = server.served }
    if request.id % p.one_in == 0 then
      server.pending[math.floor(request.id / p.one_in) % #server.pending] = request
    end
    server.current, server.served = request, request.id + 1
  end,
  expect = { bytes_per_op = 32 },
})
