const amqp = require('amqplib');
const { randomUUID } = require('node:crypto');

async function main() {
  const connection = await amqp.connect(process.env.AMQP_URL);
  const channel = await connection.createConfirmChannel();
  const { queue } = await channel.assertQueue('', { exclusive: true });
  await channel.bindQueue(queue, 'embargo.outbound', 'reminder.node');

  channel.publish('embargo.intake', 'reminder.node', Buffer.from('cart 81'), {
    messageId: randomUUID(),
    persistent: true,
    headers: { 'x-delay': 1500 },
  });
  await channel.waitForConfirms();

  const received = await new Promise((resolve) => channel.consume(queue, resolve, { noAck: true }));
  console.log(`${received.content} after ${-received.properties.headers['x-delay']} ms`);
  await connection.close();
}

main();
