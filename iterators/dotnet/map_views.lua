-- Gives a map `keys()` and `values()`, each of which makes its view once.
return function(Map, Keys, Values)
  function Map:keys()
    if self.key_view == nil then self.key_view = Keys { map = self } end
    return self.key_view
  end

  function Map:values()
    if self.value_view == nil then self.value_view = Values { map = self } end
    return self.value_view
  end

  function Keys:contains(key) return self.map:contains_key(key) end
  function Values:contains(value) return self.map:contains_value(value) end
end
