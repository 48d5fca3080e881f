#include <lauxlib.h>
#include <lualib.h>

/* luaL_error leaves by longjmp. */
static int half(lua_State *lua)
{
    lua_Number number = luaL_checknumber(lua, 1);
    if (number > 2)
        luaL_error(lua, "%f is over %d", number, 2);
    lua_pushnumber(lua, number / 2);
    return 1;
}

int main(void)
{
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_register(lua, "half", half);
    int failed = luaL_dostring(lua, "for i = 1, 4 do print(pcall(half, i)) end");
    lua_close(lua);
    return failed;
}
