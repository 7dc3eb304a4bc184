-- For wrk, with one connection in each thread. Waits a random time between requests, and prints the status
-- and the milliseconds of each response, and when its request was sent. wrk's own figures would mix the refusals in.

local ffi = require("ffi")
ffi.cdef("typedef struct { long seconds, nanoseconds; } time; int clock_gettime(int clock, time *time);")
local MONOTONIC, time = 1, ffi.new("time")

local function milliseconds()
    ffi.C.clock_gettime(MONOTONIC, time)
    return tonumber(time.seconds) * 1e3 + tonumber(time.nanoseconds) / 1e6
end

local threads = 0
function setup(thread)
    threads = threads + 1
    thread:set("seed", threads)
end

local started, mean_gap, due, sent, text
function init(arguments)
    math.randomseed(seed)
    started, mean_gap, text = milliseconds(), tonumber(arguments[1]), wrk.format()
end

-- The gaps count from request to request, so a slow response does not lower the load until it is later
-- than the next request.
function delay()
    due = (due or milliseconds()) - mean_gap * math.log(1 - math.random())
    return math.max(0, due - milliseconds())
end

function request()
    sent = milliseconds()
    return text
end

function response(status)
    io.write(string.format("response %d %.3f %.0f\n", status, milliseconds() - sent, sent - started))
end
