% Prints each node of the cluster, with how many messages wait in the plugin there, and its clock.
% Each node has a table of its own.
Members = try rabbit_nodes:list_members() catch error:undef -> rabbit_nodes:all() end,
% A node that is stopped may list no member at all.
Nodes = lists:usort([node() | Members]),
Describe = fun() ->
  Table = list_to_atom("rabbit_delayed_message" ++ atom_to_list(node())),
  case {rabbit:is_running(), ets:info(Table, size)} of
    % A node that is stopped or booting answers, but its table may be on disk alone.
    {false, _} -> "down";
    {true, undefined} -> "off";
    {true, Size} -> io_lib:format("~b ~b", [Size, erlang:system_time(millisecond)])
  end
end,
[io:format("node ~s ~s~n", [Node, try erpc:call(Node, Describe, 30000) catch error:{erpc, _} -> "down" end])
 || Node <- Nodes],
io:format("done~n").
