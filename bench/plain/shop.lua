-- A small shop's server in ordinary Lua: it parses request lines, routes them, and keeps sessions and stock.
local PRICES = { apple = 40, bread = 250, cheese = 780, dates = 310, eggs = 420 }
local PRODUCTS = { "apple", "bread", "cheese", "dates", "eggs", "figs" }
local VERBS = { "add", "add", "view", "add", "remove", "checkout", "login", "dance" }

local function fail(status, reason) error({ status = status, reason = reason }) end

local function words(line)
  local position = 1
  return function()
    if position > #line then return nil end
    local stop = line:find(" ", position, true) or #line + 1
    local word = line:sub(position, stop - 1)
    position = stop + 1
    return word
  end
end

local function parse(line)
  local request = { arguments = {} }
  for word in words(line) do
    if not request.user then
      request.user = word
    elseif not request.verb then
      request.verb = word
    else
      table.insert(request.arguments, word)
    end
  end
  if not request.verb then fail(400, "no verb") end
  return request
end

local Cart = {}
Cart.__index = Cart

function Cart.new()
  local self = setmetatable({}, Cart)
  self.counts = {}
  self.size = 0
  return self
end

function Cart:change(product, by)
  local count = (self.counts[product] or 0) + by
  if count < 0 then fail(409, "not in the cart: " .. product) end
  self.counts[product] = count > 0 and count or nil
  self.size = self.size + by
end

function Cart:total()
  local total = 0
  for product, count in pairs(self.counts) do total = total + PRICES[product] * count end
  return total
end

local Server = {}
Server.__index = Server

function Server.new()
  local stock = {}
  for product in pairs(PRICES) do stock[product] = 60 end
  return setmetatable({ sessions = {}, stock = stock, orders = {}, statuses = {}, clock = 0 }, Server)
end

function Server:session_of(user)
  local session = self.sessions[user]
  if not session then fail(401, "log in first") end
  session.seen = self.clock
  return session
end

local handlers = {}

function handlers.login(server, request)
  server.sessions[request.user] = server.sessions[request.user] or { cart = Cart.new(), seen = server.clock }
  return "welcome " .. request.user
end

function handlers.add(server, request)
  local product, count = request.arguments[1], tonumber(request.arguments[2] or "1")
  if not PRICES[product] then fail(404, "no such product") end
  if not count or count <= 0 then fail(422, "bad count") end
  server:session_of(request.user).cart:change(product, count)
  return string.format("added %d %s", count, product)
end

function handlers.remove(server, request)
  server:session_of(request.user).cart:change(request.arguments[1], -1)
  return "removed"
end

function handlers.view(server, request)
  local lines = {}
  for product, count in pairs(server:session_of(request.user).cart.counts) do
    lines[#lines + 1] = product .. " x" .. count
  end
  table.sort(lines)
  return table.concat(lines, ", ")
end

function handlers.checkout(server, request)
  local session = server:session_of(request.user)
  if session.cart.size == 0 then fail(409, "the cart is empty") end
  for product, count in pairs(session.cart.counts) do
    if server.stock[product] < count then fail(409, "sold out") end
  end
  for product, count in pairs(session.cart.counts) do server.stock[product] = server.stock[product] - count end
  local order = { user = request.user, total = session.cart:total() }
  table.insert(server.orders, order)
  session.cart = Cart.new()
  return ("paid %.2f"):format(order.total / 100)
end

function Server:route(line)
  local request = parse(line)
  local handler = handlers[request.verb]
  if not handler then fail(405, "unknown verb") end
  return handler(self, request)
end

function Server:serve(line)
  self.clock = self.clock + 1
  local ok, result = pcall(self.route, self, line)
  local status = ok and 200 or result.status
  self.statuses[status] = (self.statuses[status] or 0) + 1
  return ok and result or result.reason
end

function Server:expire(age)
  for user, session in pairs(self.sessions) do
    if self.clock - session.seen > age then self.sessions[user] = nil end
  end
end

return function(n)
  local server, seed, sent = Server.new(), n, 0
  local function random(limit)
    seed = seed * 16807 % 2147483647
    return seed % limit + 1
  end
  for i = 1, n * 5 do
    local line = "user" .. random(6) .. " " .. VERBS[random(#VERBS)] .. " " .. PRODUCTS[random(#PRODUCTS)]
    if i % 3 == 0 then line = line .. " " .. (i % 21 == 0 and "many" or tostring(random(3))) end
    sent = sent + #server:serve(line)
    if i % 50 == 0 then server:expire(20) end
  end
  table.sort(server.orders, function(a, b) return a.total > b.total end)
  local result = sent + (server.orders[1] and server.orders[1].total or 0)
  for status, count in pairs(server.statuses) do result = result + status * count end
  return result
end
