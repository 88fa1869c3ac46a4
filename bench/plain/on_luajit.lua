-- luajit on_luajit.lua NAME: times one function of this folder with the JIT on, and prints its median round as JSON.
local folder = arg[0]:match "^(.-)[^/]*$"
local functions = dofile(folder .. "functions.lua")
functions.shop = dofile(folder .. "shop.lua")

local SIZE, ROUNDS, ROUND_SECONDS, BATCH = 100, 7, 0.03, 10
local run, times = functions[arg[1]], {}
for round = 1, ROUNDS do
  local start, count = os.clock(), 0
  while os.clock() - start < ROUND_SECONDS do
    for _ = 1, BATCH do run(SIZE) end
    count = count + BATCH
  end
  times[round] = (os.clock() - start) / count * 1e9
end
table.sort(times)
print(('{"ns": %f, "result": %.17g}'):format(times[math.ceil(ROUNDS / 2)], run(SIZE)))
