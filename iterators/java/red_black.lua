-- The textbook red-black tree, over nodes with `parent`, `left`, `right` and `is_red`. No red node has a red child, and
-- every path down has as many black nodes. A tree is known by any of its nodes, so nothing here keeps the root.
local red_black = {}

local function is_red(node) return node ~= nil and node.is_red end

local function child(node, on_left)
  if on_left then return node.left end
  return node.right
end

local function set_child(node, on_left, new)
  if on_left then node.left = new else node.right = new end
  if new ~= nil then new.parent = node end
end

local function replace(old, new)
  if old.parent ~= nil then return set_child(old.parent, old.parent.left == old, new) end
  if new ~= nil then new.parent = nil end
end

-- Makes `node` its parent's parent, and keeps the order.
local function lift(node)
  local parent = node.parent
  local on_left = parent.left == node
  replace(parent, node)
  set_child(parent, on_left, child(node, not on_left))
  set_child(node, not on_left, parent)
end

function red_black.root(node)
  while node.parent ~= nil do node = node.parent end
  return node
end

---Hangs `node` in an empty place below `parent`.
function red_black.insert(parent, on_left, node)
  node.left, node.right, node.is_red = nil, nil, true
  set_child(parent, on_left, node)
  while is_red(node.parent) and node.parent.parent ~= nil do
    local above, top = node.parent, node.parent.parent
    local uncle = child(top, top.left ~= above)
    top.is_red = true
    if not is_red(uncle) then
      if (above.left == node) ~= (top.left == above) then
        lift(node)
        above = node
      end
      above.is_red = false
      return lift(above)
    end
    above.is_red, uncle.is_red, node = false, false, top
  end
  if node.parent == nil then node.is_red = false end
end

-- Makes up for a black node that the paths through `node` are about to lose.
local function repay(node)
  while node.parent ~= nil and not node.is_red do
    local parent = node.parent
    local on_left = parent.left == node
    local sibling = child(parent, not on_left)
    if is_red(sibling) then
      sibling.is_red, parent.is_red = false, true
      lift(sibling)
      sibling = child(parent, not on_left)
    end
    if is_red(sibling.left) or is_red(sibling.right) then
      if not is_red(child(sibling, not on_left)) then
        sibling = child(sibling, on_left)
        lift(sibling)
      end
      sibling.is_red, parent.is_red, child(sibling, not on_left).is_red = parent.is_red, false, false
      return lift(sibling)
    end
    sibling.is_red, node = true, parent
  end
  node.is_red = false
end

-- Swaps the places and colours of `node`, which has two children, and the next in order.
local function swap_with_next(node)
  local following = node.right
  while following.left ~= nil do following = following.left end
  local above, below, right = following.parent, following.right, node.right
  node.is_red, following.is_red = following.is_red, node.is_red
  replace(node, following)
  set_child(following, true, node.left)
  set_child(following, false, above == node and node or right)
  if above ~= node then set_child(above, true, node) end
  node.left = nil
  set_child(node, false, below)
end

function red_black.remove(node)
  if node.left ~= nil and node.right ~= nil then swap_with_next(node) end
  local only = node.left or node.right
  if only ~= nil then only.is_red = false else repay(node) end
  replace(node, only)
  node.parent, node.left, node.right = nil, nil, nil
end

return red_black
