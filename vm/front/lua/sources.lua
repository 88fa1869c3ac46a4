-- The text of each chunk, for what its bytecode does not tell: literals before they were folded, and names.
-- A file is read again. A chunk that was loaded from a string under a name of its own has no text left anywhere, so
-- `load` and `loadstring` are wrapped to keep it. Several chunks may then have one name.
local sources = {}

--- Texts by chunk name, from whoever loads one that cannot be read again, such as a pipe.
sources.given = {}

local MAX_LINE_LENGTH = 200
local loaded, derived = {}, {}

-- The library's own chunks fold nothing, and some are made for every call of a live runtime.
local function remember(name, text)
  if type(name) ~= "string" or name:find "^@escapement/" or text:find "^\27" then return end
  local texts = loaded[name] or {}
  if texts[text] then return end
  texts[text], texts[#texts + 1] = true, text
  loaded[name], derived[name] = texts, nil
end

local function remembering(load_chunk)
  return function(chunk, name, ...)
    local pieces, read = { type(chunk) == "string" and chunk or nil }, chunk
    if type(chunk) == "function" then
      read = function()
        local piece = chunk()
        pieces[#pieces + 1] = piece
        return piece
      end
    end
    local f, message = load_chunk(read, name, ...)
    if not f then return nil, message end
    remember(name or type(chunk) == "function" and "=(load)", table.concat(pieces))
    return f
  end
end
_G.load, _G.loadstring = remembering(load), remembering(loadstring)

-- A chunk that was loaded from a string without a name is named by its text.
local function texts_of(source)
  if sources.given[source] then return { sources.given[source] } end
  if loaded[source] then return loaded[source] end
  if not source:find "^[@=]" then return { source } end
  local file = source:find "^@" and not source:find "^@escapement/" and io.open(source:sub(2))
  if not file then return {} end
  local text = file:read "*a"
  file:close()
  return { text }
end

---`derive(texts)` for the texts of the chunks of this name, if any can be had. It is worked out once.
---@param source string
---@param derive fun(texts: string[]): any
function sources.derived(source, derive)
  local known = derived[source] or {}
  derived[source], known[derive] = known, known[derive] or derive(texts_of(source))
  return known[derive]
end

local function split_into_lines(texts)
  local lines = {}
  if #texts ~= 1 then return lines end
  for line in texts[1]:gmatch "([^\n]*)\n?" do lines[#lines + 1] = line:sub(1, MAX_LINE_LENGTH) end
  return lines
end

---Up to `count` lines of a chunk, from `first`. It is empty if the text is unknown, or could be one of several.
---@return string
function sources.lines(source, first, count)
  local lines = sources.derived(source, split_into_lines)
  return table.concat(lines, "\n", math.max(first, 1), math.min(first + count - 1, #lines))
end

return sources
