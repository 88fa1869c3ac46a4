std = "luajit"
max_line_length = 120
self = false -- a method need not use its receiver
