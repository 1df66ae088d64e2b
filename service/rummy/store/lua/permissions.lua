#!lua flags=no-writes
-- Asks which commands this Redis user may not run. None of them is run.
--
-- ARGV  the commands, each as words with spaces between
-- Returns the first that is forbidden, or nil.
for _, command in ipairs(ARGV) do
  local words = {}
  for word in command:gmatch('%S+') do words[#words + 1] = word end
  if not redis.acl_check_cmd(unpack(words)) then return command end
end
