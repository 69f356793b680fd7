% Prints the messages on Node that are due before Before and after After, the latest first. It stops
% at MostMessages or MostBytes, but never within a millisecond, so that a page can go on by time.
Read = fun() ->
  Table = list_to_atom("rabbit_delayed_message" ++ atom_to_list(node())),
  Index = list_to_atom(atom_to_list(Table) ++ "_index"),
  Open = fun
    % Brokers before 3.13 store a delivery with a basic_message.
    Unwrap(Delivery) when element(1, Delivery) =:= delivery -> Unwrap(element(5, Delivery));
    Unwrap(Basic) when element(1, Basic) =:= basic_message -> {element(3, Basic), element(4, Basic)};
    Unwrap(Message) -> {mc:routing_keys(Message), mc:protocol_state(mc:convert(mc_amqpl, Message))}
  end,
  Line = fun({delay_entry, {delay_key, Due, Exchange}, Message, Ref}) ->
    {resource, Host, exchange, Name} = element(2, Exchange),
    {Keys, Content} = Open(Message),
    Encoded = rabbit_binary_generator:ensure_content_encoded(Content, rabbit_framing_amqp_0_9_1),
    Body = iolist_to_binary(lists:reverse(element(6, Encoded))),
    Id = erlang:md5(term_to_binary(Ref, [{minor_version, 2}])),
    Parts = [Id, Host, Name, element(4, Encoded), Body | Keys],
    iolist_to_binary(["message ", integer_to_list(Due), [[$\s, base64:encode(Part)] || Part <- Parts], $\n])
  end,
  Walk = fun
    Next({delay_key, Due, _} = Key, Last, Count, Bytes, Lines)
        when Due > After, Due =:= Last orelse (Count < MostMessages andalso Bytes < MostBytes) ->
      More = [Line(Entry) || Entry <- ets:lookup(Table, Key)],
      Next(ets:prev(Index, Key), Due, Count + length(More), Bytes + iolist_size(More), [Lines | More]);
    Next(_, _, _, _, Lines) -> iolist_to_binary(Lines)
  end,
  % A number sorts before every exchange.
  Walk(ets:prev(Index, {delay_key, Before, 0}), none, 0, 0, [])
end,
io:put_chars(erpc:call(Node, Read)),
io:format("done~n").
