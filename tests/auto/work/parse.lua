-- An error leaves expat's parser by longjmp in Lua, and by unwinding in LuaJIT.
local lxp = require("lxp")

local function count(text)
    local elements = 0
    lxp.new({StartElement = function(_, name)
        collectgarbage()
        assert(name ~= "bad", "a bad element")
        elements = elements + 1
    end}):parse(text)
    return elements
end

local counts = coroutine.wrap(function()
    for n = 1, 20 do
        coroutine.yield(pcall(count, "<a>" .. ("<b/>"):rep(n) .. (n % 5 == 0 and "<bad/>" or "") .. "</a>"))
    end
end)
for _ = 1, 20 do
    print(counts())
end
os.exit(3)
