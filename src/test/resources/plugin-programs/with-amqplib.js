const amqp = require('amqplib');

async function main() {
  const connection = await amqp.connect(process.env.AMQP_URL);
  const channel = await connection.createConfirmChannel();
  const { queue } = await channel.assertQueue('', { exclusive: true });
  const sent = new Map();
  for (const type of ['direct', 'topic', 'fanout', 'headers']) {
    const exchange = `amqplib.${type}`;
    await channel.assertExchange(exchange, 'x-delayed-message', { arguments: { 'x-delayed-type': type } });
    await channel.bindQueue(queue, exchange, type === 'topic' ? 'job.*' : 'job.mail', { job: 'mail' });
    sent.set(exchange, Date.now());
    channel.publish(exchange, 'job.mail', Buffer.from('hello'), { headers: { 'x-delay': 1000, job: 'mail' } });
  }
  await channel.waitForConfirms();

  await channel.consume(queue, ({ fields: { exchange } }) => {
    console.log(`${exchange} after ${Date.now() - sent.get(exchange)} ms`);
    sent.delete(exchange);
    if (sent.size === 0) connection.close();
  }, { noAck: true });
}

main();
