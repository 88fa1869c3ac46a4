-- Asserts that f(...) raises an error that matches the pattern.
return function(pattern, f, ...)
  local ok, message = pcall(f, ...)
  if ok then error("expected an error matching: " .. pattern, 2) end
  if not tostring(message):find(pattern) then error(("expected %q in: %s"):format(pattern, message), 2) end
end
